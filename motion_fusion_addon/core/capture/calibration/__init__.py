"""Finding two cameras, and their files."""
