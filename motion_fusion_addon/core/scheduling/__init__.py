"""Who is where when: tasks are staged, timed and kept apart, and become a track each."""
