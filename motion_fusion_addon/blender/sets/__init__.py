"""Sets: importing them, and reading their still meshes."""
