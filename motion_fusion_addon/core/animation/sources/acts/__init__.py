"""Generated motion for the tasks that use things: seats, props and doors."""
