"""Where motion comes from. Each source gives a `Layer`."""
