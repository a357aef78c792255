"""Fused actions, and the NLA stack that they share with the user's own."""
