"""Queries on a set's triangles: rays, floors and the indexes that speed them up."""
