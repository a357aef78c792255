"""From a canonical motion to a rig's channels."""
