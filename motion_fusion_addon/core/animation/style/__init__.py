"""What makes one character move unlike another, and unlike itself a stride ago."""
