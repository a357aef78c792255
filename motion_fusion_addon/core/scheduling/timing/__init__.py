"""How fast a leg is walked by one who has it to itself."""
