# integer arithmetic, shifts, comparisons and bit operations at the edges of each type
# Triton 3.4; tensors of i32; N=64
# right answers: H100
kernel: kernel.i32_64.3.4.opt.ttir
grid: [1]
args:
  - {file: i32_64.x_ptr.npy}
  - {file: i32_64.y_ptr.npy}
  - {file: i32_64.d_ptr.npy}
  - {file: i32_64.s_ptr.npy}
  - {zeros: [16, 64], expect: i32_64.out_ptr.expected.npy}
