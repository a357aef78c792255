"""Timing a leg with no other character about: speed profile, time lattice and per-frame trajectory."""
