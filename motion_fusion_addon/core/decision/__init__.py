"""The first layer: where each character goes, and in which mode."""
