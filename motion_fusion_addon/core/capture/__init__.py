"""Two videos in, a clip out. The only user of OpenCV."""
