"""Clip analysis: finding a recording's floor, foot contacts, gait cycle and mode."""
