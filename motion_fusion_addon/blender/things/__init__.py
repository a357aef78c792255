"""Seats, props and doors as objects of a scene: reading them at rest, and keying those that are moved."""
