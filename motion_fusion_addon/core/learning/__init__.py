"""Carrying a prop with a learned policy, which blends a few reference poses to keep it in the hands."""
