"""Motion matching: the source that finds, in a pack, the recorded motion that fits a track."""
