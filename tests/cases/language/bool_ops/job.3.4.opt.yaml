# one-bit integers: arithmetic, order, casts, memory and reductions
# Triton 3.4; tensors of i1, i32; N=32
# right answers: H100
kernel: kernel.3.4.opt.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {file: y_ptr.npy}
  - {zeros: [7, 32], expect: out_ptr.expected.npy}
  - {zeros: [6, 32], expect: wide_ptr.expected.npy}
