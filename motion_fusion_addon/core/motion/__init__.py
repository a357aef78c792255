"""Rotations, the canonical body, clips and their cycles."""
