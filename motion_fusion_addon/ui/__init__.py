"""Operators, panels, the overlay and the node editor."""
