# tl.gather along each axis, with an index of another length
# Triton 3.4; tensors of i8, i16; AXIS=2
# right answers: H100
kernel: kernel.i8_i16_axis2.3.4.opt.ttir
grid: [1]
args:
  - {file: i8_i16_axis2.x_ptr.npy}
  - {file: i8_i16_axis2.index_ptr.npy}
  - {zeros: [256], expect: i8_i16_axis2.out_ptr.expected.npy}
