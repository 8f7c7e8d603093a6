"""Runs triton-ascend scripts on simulated Ascend NPUs.

PyTorch and Triton import this package in the middle of their own imports, so it imports neither.
"""

from npud.client import FindingWarning, NpuError

__all__ = ["FindingWarning", "NpuError"]
