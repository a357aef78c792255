"""Motion capture from video: footage, calibration, tracking and reconstruction."""

import os

# OpenCV reads these once. Without them it and FFmpeg print their own complaints about a bad file
# around the one message that the user should see.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
