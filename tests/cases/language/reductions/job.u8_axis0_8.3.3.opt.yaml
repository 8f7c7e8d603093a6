# the standard reductions along one axis of a tile of rank 3
# Triton 3.3; tensors of u8, i32; AXIS=0, A=8, B=2, C=4
# right answers: H100
kernel: kernel.u8_axis0_8.3.3.opt.ttir
grid: [1]
args:
  - {file: u8_axis0_8.x_ptr.npy}
  - {zeros: [6, 8], expect: u8_axis0_8.out_ptr.expected.npy}
  - {zeros: [2, 8], expect: u8_axis0_8.index_ptr.expected.npy}
