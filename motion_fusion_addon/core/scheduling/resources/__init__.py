"""Shared space: the reservation table, and passages that admit one character at a time."""
