"""Inverse kinematics: the least-squares for the trunk, and analytic limbs."""
