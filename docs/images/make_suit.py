"""Draw capture-suit.png: the default suit as the rendered test footage shows it, with each band named."""

import sys
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from footage_studio import HEIGHT, SuitedMannequin

from motion_fusion_addon.core.capture.camera import Camera
from motion_fusion_addon.core.capture.fitting.layout import STANDARD
from motion_fusion_addon.core.capture.suit.design import DEFAULT_COLOURS, SUIT
from motion_fusion_addon.core.math import rotations as rot
from motion_fusion_addon.core.skeleton.mannequin import mannequin_body
from motion_fusion_addon.core.skeleton.motion import Motion

body, size = mannequin_body(HEIGHT), HEIGHT / STANDARD.height
pose = Motion(body, 30, body.offsets[:1], np.tile(rot.IDENTITY, (1, len(body.offsets), 1)))
lens, facing = np.array([[3000.0, 0, 600], [0, 3000, 500], [0, 0, 1]]), np.array([rot.Y, -rot.Z, -rot.X])
camera = Camera("front", (1200, 1000), lens, np.zeros(4), facing, np.array([0, HEIGHT / 2, 6]))
picture = np.full((1000, 1200, 3), 235, np.uint8)
for outline, colour in zip(*SuitedMannequin(np.random.default_rng(0)).outlines(pose, 0, camera), strict=True):
    cv2.fillConvexPoly(picture, outline.round().astype(np.int32), colour.tolist())
places = camera.project(SUIT.rest * size + body.offsets[0])
for name, (_, y), colour in zip(
    SUIT.names, places, (DEFAULT_COLOURS * 255).round().astype(np.uint8), strict=True
):
    corner = 30 if name.startswith("right") else 780, round(y) + (20 if name == "waist" else 10)
    cv2.putText(picture, f"{name} #{bytes(colour).hex()}", corner, 0, 0.95, (30, 30, 30), 2, cv2.LINE_AA)
small = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
cv2.imwrite(str(Path(__file__).with_name("capture-suit.png")), small, [cv2.IMWRITE_PNG_COMPRESSION, 9])
