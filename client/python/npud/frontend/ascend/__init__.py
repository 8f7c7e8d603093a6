"""What triton-ascend adds to the language. `mounts` gives these modules the fork's paths."""
