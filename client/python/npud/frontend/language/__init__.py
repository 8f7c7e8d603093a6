"""Where triton-ascend's `tl` differs from stock Triton's."""
