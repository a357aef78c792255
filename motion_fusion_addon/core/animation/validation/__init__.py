"""Measuring a solved motion, so that no bad take passes in silence."""
