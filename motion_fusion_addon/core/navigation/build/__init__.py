"""From triangles to tiles of floors, with their clearance and their off-mesh links."""
