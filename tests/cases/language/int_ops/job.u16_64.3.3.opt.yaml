# integer arithmetic, shifts, comparisons and bit operations at the edges of each type
# Triton 3.3; tensors of u16; N=64
# right answers: H100
kernel: kernel.u16_64.3.3.opt.ttir
grid: [1]
args:
  - {file: u16_64.x_ptr.npy}
  - {file: u16_64.y_ptr.npy}
  - {file: u16_64.d_ptr.npy}
  - {file: u16_64.s_ptr.npy}
  - {zeros: [16, 64], expect: u16_64.out_ptr.expected.npy}
