"""Small helpers on Blender's scenes, objects and files."""
