"""Following the coloured bands of a suit."""
