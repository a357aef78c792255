"""Packs for motion matching: making one from recordings, its file, and the database that is searched."""
