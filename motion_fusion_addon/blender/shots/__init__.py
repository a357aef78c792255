"""A scene's settings as the shot that `core` fuses, and the files that it depends on."""
