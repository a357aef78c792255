from .store import clip_tables, scene_clips, store_motion

__all__ = ["clip_tables", "scene_clips", "store_motion"]
