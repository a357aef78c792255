"""Crowds in a scene."""
