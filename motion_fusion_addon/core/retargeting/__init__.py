"""From the canonical skeleton to any humanoid rig, and back.

An `Armature` is mapped (`mapping`) and fitted to the reference pose (`measuring`), which makes it a
`Humanoid`. `applying` then gives its channels for a motion, and `reading` the motion of its poses.
"""
