"""From tracks to motion: sources give layers, and one clean-up takes them all."""
