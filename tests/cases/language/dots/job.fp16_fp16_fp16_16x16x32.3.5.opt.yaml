# matrix products of each type, with and without an accumulator
# Triton 3.5; tensors of fp16; M=16, N=16, K=32, PRECISION=None
# right answers: H100
kernel: kernel.fp16_fp16_fp16_16x16x32.3.5.opt.ttir
grid: [1]
args:
  a_ptr: {file: fp16_fp16_fp16_16x16x32.a_ptr.npy}
  b_ptr: {file: fp16_fp16_fp16_16x16x32.b_ptr.npy}
  c_ptr: {file: fp16_fp16_fp16_16x16x32.c_ptr.npy}
  out_ptr: {zeros: [2, 16, 16], expect: fp16_fp16_fp16_16x16x32.out_ptr.expected.npy}
