"""Matching the views to each other in time and space, or saying why they do not belong together."""
