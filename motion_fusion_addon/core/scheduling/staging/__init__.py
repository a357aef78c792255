"""Staging: from each character's tasks to its legs, the routed walks from one stop to the next."""
