"""Finding in a take what the solver needs: floor, contacts, cycle and mode."""
