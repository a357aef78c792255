"""What a rig is made of: bones, skin and the objects that follow it."""
