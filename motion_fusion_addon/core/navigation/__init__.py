"""Where a body can go: a layered grid, and routes over it."""
