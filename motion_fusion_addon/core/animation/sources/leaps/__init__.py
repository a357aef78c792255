"""Jumps, drops and climbs."""
