"""The set: surface queries, the layered occupancy grid and its links."""
