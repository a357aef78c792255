"""Footprints, and the paths of the feet through them."""
