"""The state machine that picks motion modes, as plain data."""
