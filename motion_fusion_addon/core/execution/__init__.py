"""The execution layer: from the canonical skeleton to any humanoid rig, and back.

An `Armature` is read as a body (`anatomy`), mapped (`search`, `placing`, `mapping`), and fitted to the
reference pose (`alignment`, `measure`), which makes it a `Humanoid`. `retarget` then gives its channels
for a motion, and `reading` gives the motion of its poses.
"""
