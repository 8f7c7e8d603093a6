# matrix products of each type, with and without an accumulator
# Triton 3.5; tensors of fp64; M=16, N=16, K=32, PRECISION=ieee
# right answers: H100
kernel: kernel.fp64_fp64_fp64_16x16x32.3.5.opt.ttir
options: {permissive: true}
grid: [1]
args:
  a_ptr: {file: fp64_fp64_fp64_16x16x32.a_ptr.npy}
  b_ptr: {file: fp64_fp64_fp64_16x16x32.b_ptr.npy}
  c_ptr: {file: fp64_fp64_fp64_16x16x32.c_ptr.npy}
  out_ptr: {zeros: [2, 16, 16], expect: fp64_fp64_fp64_16x16x32.out_ptr.expected.npy}
