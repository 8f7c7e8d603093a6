# triangles, bands, holes and windows as masks; negative and zero strides
# Triton 3.6; tensors of i8; B=8
# right answers: H100
kernel: kernel.i8_2.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: i8_2.x_ptr.npy}
  out_ptr: {zeros: [11, 8, 8], expect: i8_2.out_ptr.expected.npy}
  n: 8
  column: -8
  start: 56
