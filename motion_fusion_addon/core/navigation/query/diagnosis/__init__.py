"""Why there is no route."""
