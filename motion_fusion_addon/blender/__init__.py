"""The Blender edge: stored settings, reading the scene, writing keys, rendering."""
