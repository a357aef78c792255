"""What all panels and buttons share."""
