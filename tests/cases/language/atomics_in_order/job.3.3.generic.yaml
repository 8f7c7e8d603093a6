# many programs adding floats to the same cells, after a store of their own
# Triton 3.3; tensors of fp32; N=32
# right answers: H100
kernel: kernel.3.3.generic.ttir
grid: [50]
args:
  - {file: x_ptr.npy}
  - {zeros: [32], expect: sum_ptr.expected.npy}
  - {zeros: [50, 32], expect: own_ptr.expected.npy}
  - 3
