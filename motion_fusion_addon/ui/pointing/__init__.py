"""The mouse in the 3D viewport: pointing at things, placing markers, and seeing into storeys."""
