"""The Triton backend. Triton imports `compiler` and `driver` before its language exists."""
