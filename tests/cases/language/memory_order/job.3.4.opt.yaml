# loads and stores to the same memory, which no pass may merge or reorder
# Triton 3.4; tensors of i32; N=32
# right answers: H100
kernel: kernel.3.4.opt.ttir
grid: [1]
args:
  - {file: x_ptr.npy, expect: x_ptr.expected.npy}
  - {zeros: [3, 32], expect: out_ptr.expected.npy}
  - 4
  - 0
