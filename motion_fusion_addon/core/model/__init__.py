"""What is asked of a Fuse, and what its stages pass on: plain data, with no algorithm."""
