"""Doors on the way: which are used, who opens each, and how they move."""
