# integer arithmetic, shifts, comparisons and bit operations at the edges of each type
# Triton 3.2; tensors of i8; N=64
# right answers: H100
kernel: kernel.i8_64.3.2.opt.ttir
grid: [1]
args:
  - {file: i8_64.x_ptr.npy}
  - {file: i8_64.y_ptr.npy}
  - {file: i8_64.d_ptr.npy}
  - {file: i8_64.s_ptr.npy}
  - {zeros: [16, 64], expect: i8_64.out_ptr.expected.npy}
