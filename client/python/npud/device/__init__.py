"""PyTorch's `npu` device: tensors in npud's shared memory, computed on by the CPU's operators."""
