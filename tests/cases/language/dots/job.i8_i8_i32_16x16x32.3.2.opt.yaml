# matrix products of each type, with and without an accumulator
# Triton 3.2; tensors of i8, i32; M=16, N=16, K=32, PRECISION=None
# right answers: H100
kernel: kernel.i8_i8_i32_16x16x32.3.2.opt.ttir
grid: [1]
args:
  - {file: i8_i8_i32_16x16x32.a_ptr.npy}
  - {file: i8_i8_i32_16x16x32.b_ptr.npy}
  - {file: i8_i8_i32_16x16x32.c_ptr.npy}
  - {zeros: [2, 16, 16], expect: i8_i8_i32_16x16x32.out_ptr.expected.npy}
