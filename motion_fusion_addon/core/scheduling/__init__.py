"""Multi-agent scheduling: tasks are routed, timed and kept free of collisions, giving one track each."""
