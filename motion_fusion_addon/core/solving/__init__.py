"""The third layer: poses that follow a track and meet its constraints."""
