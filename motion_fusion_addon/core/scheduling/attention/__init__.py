"""What each character looks at by itself, once all tracks are settled."""
