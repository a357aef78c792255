"""The canonical humanoid: its joints, its proportions, its motion and the mannequin."""
