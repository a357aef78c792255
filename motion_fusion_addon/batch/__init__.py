"""Many shots, each fused and rendered by processes of its own, here or on a cluster. No `bpy`."""
