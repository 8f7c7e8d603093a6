# dot_scaled with fp4 packed along M or N, fast math and fp8 scales
# Triton 3.4; tensors of u8, fp32; A_K=False, B_K=False, GROUPS=2
# right answers: NumPy
kernel: kernel.00_2.3.4.opt.ttir
grid: [1]
args:
  - {file: 00_2.a_ptr.npy}
  - {file: 00_2.a_scale_ptr.npy}
  - {file: 00_2.b_ptr.npy}
  - {file: 00_2.b_scale_ptr.npy}
  - {zeros: [32, 32], expect: 00_2.out_ptr.expected.npy}
