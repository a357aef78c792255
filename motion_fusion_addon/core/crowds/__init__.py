"""Crowds: who the extras are, where they go, and the loops that the far ones play."""
