"""A mapped rig's reference pose and proportions."""
