"""Claims on room, and passages for one at a time."""
