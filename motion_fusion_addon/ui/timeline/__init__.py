"""Tasks as bars in Blender's Timeline, which can be dragged."""
