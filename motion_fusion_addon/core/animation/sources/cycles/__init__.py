"""Walking and running, from one looped stride of each gait."""
