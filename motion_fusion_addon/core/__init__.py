"""All computation, on arrays: metres, seconds, radians, Z up. Never imports bpy."""
