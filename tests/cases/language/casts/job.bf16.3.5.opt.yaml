# one type converted to every other
# Triton 3.5; tensors of bf16, i64, fp64; N=64
# right answers: H100
kernel: kernel.bf16.3.5.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: bf16.x_ptr.npy}
  int_ptr: {zeros: [9, 64], expect: bf16.int_ptr.expected.npy}
  float_ptr: {zeros: [4, 64], expect: bf16.float_ptr.expected.npy}
