"""The fourth layer: canonical poses as the channels of a real rig."""
