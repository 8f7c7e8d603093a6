# matrix products of each type, with and without an accumulator
# Triton 3.3; tensors of fp8e5, fp8e4nv, fp32; M=16, N=16, K=32, PRECISION=None
# right answers: H100
kernel: kernel.fp8e5_fp8e4nv_fp32_16x16x32.3.3.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp8e5_fp8e4nv_fp32_16x16x32.a_ptr.npy}
  - {file: fp8e5_fp8e4nv_fp32_16x16x32.b_ptr.npy}
  - {file: fp8e5_fp8e4nv_fp32_16x16x32.c_ptr.npy}
  - {zeros: [2, 16, 16], expect: fp8e5_fp8e4nv_fp32_16x16x32.out_ptr.expected.npy}
