"""Preview videos and contact sheets, rendered from a copy of the scene so that the user's is untouched."""
