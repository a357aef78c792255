"""Arrays, rotations, curves and polylines."""
