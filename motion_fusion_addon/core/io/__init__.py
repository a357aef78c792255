"""Files: reading text, writing outputs whole, shot files and reports."""
