"""Walking in company: abreast of a leader, or behind it."""
