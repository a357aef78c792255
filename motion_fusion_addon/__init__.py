"""Motion Fusion: directed blocking for rigged characters, baked to editable keyframes."""
