"""Clips: reading, analysing, choosing and adapting them."""
