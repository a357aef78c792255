"""Clip files of text, and the packed form in which a .blend keeps a recording."""
