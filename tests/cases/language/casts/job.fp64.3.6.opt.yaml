# one type converted to every other
# Triton 3.6; tensors of fp64, i64; N=64
# right answers: H100
kernel: kernel.fp64.3.6.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: fp64.x_ptr.npy}
  int_ptr: {zeros: [9, 64], expect: fp64.int_ptr.expected.npy}
  float_ptr: {zeros: [4, 64], expect: fp64.float_ptr.expected.npy}
