"""Giving way: a search in space and time past those who were planned before."""
