# dot_scaled with fp4 packed along M or N, fast math and fp8 scales
# Triton 3.5; tensors of u8, fp8e4nv, fp32; A_K=True, B_K=True, GROUPS=4
# right answers: NumPy
kernel: kernel.11_4.3.5.opt.ttir
options: {permissive: true}
grid: [1]
args:
  a_ptr: {file: 11_4.a_ptr.npy}
  a_scale_ptr: {file: 11_4.a_scale_ptr.npy}
  b_ptr: {file: 11_4.b_ptr.npy}
  b_scale_ptr: {file: 11_4.b_scale_ptr.npy}
  out_ptr: {zeros: [32, 32], expect: 11_4.out_ptr.expected.npy}
