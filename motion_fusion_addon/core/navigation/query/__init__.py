"""Searching the grid for one character."""
