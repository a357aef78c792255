"""Following a performer through footage, and pairing the views."""
