"""Read clip files, and find in a motion what the solver needs: floor, contacts, cycle and mode."""
