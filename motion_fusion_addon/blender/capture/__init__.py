"""Capture in Blender: its settings, marks in the clip editor, and what it adds to the scene."""
