# the same operations on scalars, and scalar parameters of several types
# Triton 3.2; tensors of bf16
# right answers: H100
kernel: kernel.bf16.3.2.opt.ttir
grid: [32]
args:
  - {file: bf16.x_ptr.npy}
  - {file: bf16.y_ptr.npy}
  - {zeros: [32, 8], expect: bf16.out_ptr.expected.npy}
