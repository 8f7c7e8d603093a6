# dot_scaled in the microscaling formats
# Triton 3.6; tensors of u8, fp32; A=e2m1, B=e2m1, SCALES=3, M=32, N=32, K=64
# right answers: H100
kernel: kernel.e2m1_e2m1_3.3.6.opt.ttir
grid: [1]
args:
  a_ptr: {file: e2m1_e2m1_3.a_ptr.npy}
  a_scale_ptr: {file: e2m1_e2m1_3.a_scale_ptr.npy}
  b_ptr: {file: e2m1_e2m1_3.b_ptr.npy}
  b_scale_ptr: {file: e2m1_e2m1_3.b_scale_ptr.npy}
  out_ptr: {file: e2m1_e2m1_3.out_ptr.npy, expect: e2m1_e2m1_3.out_ptr.expected.npy}
