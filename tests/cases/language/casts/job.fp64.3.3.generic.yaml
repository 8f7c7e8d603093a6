# one type converted to every other
# Triton 3.3; tensors of fp64, i64; N=64
# right answers: H100
kernel: kernel.fp64.3.3.generic.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp64.x_ptr.npy}
  - {zeros: [9, 64], expect: fp64.int_ptr.expected.npy}
  - {zeros: [4, 64], expect: fp64.float_ptr.expected.npy}
