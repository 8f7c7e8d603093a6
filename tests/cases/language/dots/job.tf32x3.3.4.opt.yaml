# matrix products of each type, with and without an accumulator
# Triton 3.4; tensors of fp32; M=16, N=16, K=16, PRECISION=tf32x3
# right answers: H100
kernel: kernel.tf32x3.3.4.opt.ttir
grid: [1]
args:
  - {file: tf32x3.a_ptr.npy}
  - {file: tf32x3.b_ptr.npy}
  - {file: tf32x3.c_ptr.npy}
  - {zeros: [2, 16, 16], expect: tf32x3.out_ptr.expected.npy}
