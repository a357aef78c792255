"""The second layer: when each character is where, so that all can act together."""
