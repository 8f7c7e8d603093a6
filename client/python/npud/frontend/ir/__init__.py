"""TTIR in pure Python: Triton's own builder refuses tiles that are not powers of two."""
