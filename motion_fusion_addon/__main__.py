"""`python -m motion_fusion_addon`, the same as the `motion-fusion` command."""

from .cli import console

console()
