"""What characters decide by their state machines: pauses and greetings."""
