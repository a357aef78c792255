"""Path finding: the route that each character takes, and the mode of each stretch."""
