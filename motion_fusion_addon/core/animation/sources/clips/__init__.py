"""Recorded motion, played as it is."""
