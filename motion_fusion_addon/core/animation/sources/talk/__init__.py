"""The motion of those who talk: their attention, their gestures, and the room that those have."""
