# one type converted to every other
# Triton 3.4; tensors of i8, i64, fp64; N=64
# right answers: H100
kernel: kernel.i8.3.4.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: i8.x_ptr.npy}
  - {zeros: [9, 64], expect: i8.int_ptr.expected.npy}
  - {zeros: [4, 64], expect: i8.float_ptr.expected.npy}
