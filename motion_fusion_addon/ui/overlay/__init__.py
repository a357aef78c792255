"""What the viewport shows of the plan: the grid, routes, footprints, resources and conflicts."""
