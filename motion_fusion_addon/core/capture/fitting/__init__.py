"""Fitting a skeleton to what the cameras saw."""
