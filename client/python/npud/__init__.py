"""Runs triton-ascend scripts on simulated Ascend NPUs.

PyTorch and Triton import this package in the middle of their own imports, so it imports neither.
"""

from npud.client import AdviceWarning, FindingWarning, NpuError

__all__ = ["AdviceWarning", "FindingWarning", "NpuError"]
