"""The execution layer: from the canonical skeleton to any humanoid rig, and back.

An `Armature` is read as a body (`anatomy`, `stumps`), mapped (`search`, `hocks`, `joining`, `placing`,
`mapping`), and fitted to the reference pose (`alignment`, `measure`), which makes it a `Humanoid`.
`retarget` then gives its channels for a motion, `validation` measures how it plays them, and `reading`
gives the motion of its poses.
"""
