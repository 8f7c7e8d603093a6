# one type converted to every other
# Triton 3.2; tensors of i64, fp64; N=64
# right answers: H100
kernel: kernel.i64.3.2.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: i64.x_ptr.npy}
  - {zeros: [9, 64], expect: i64.int_ptr.expected.npy}
  - {zeros: [4, 64], expect: i64.float_ptr.expected.npy}
