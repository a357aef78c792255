"""From a path of cells to a smooth route with its modes."""
