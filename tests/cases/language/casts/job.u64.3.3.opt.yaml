# one type converted to every other
# Triton 3.3; tensors of u64, i64, fp64; N=64
# right answers: H100
kernel: kernel.u64.3.3.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: u64.x_ptr.npy}
  - {zeros: [9, 64], expect: u64.int_ptr.expected.npy}
  - {zeros: [4, 64], expect: u64.float_ptr.expected.npy}
