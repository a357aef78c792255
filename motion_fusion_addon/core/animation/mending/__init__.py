"""Mending a solved motion where it grazes the set, for that stretch and that limb alone."""
