"""What `import torch` calls, through the torch.backends entry point."""


def load_device() -> None:
    """The device is not registered yet."""
