"""Export: each character is rebuilt as a plain skeleton, which Blender's exporters then write."""
