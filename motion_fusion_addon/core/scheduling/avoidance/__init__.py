"""Collision avoidance: a search in space and time round the characters that were planned earlier."""
