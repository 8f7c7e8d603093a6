# dot_scaled in the microscaling formats
# Triton 3.3; tensors of fp16, u8, fp8e4nv, fp32; A=fp16, B=e4m3, SCALES=2, M=32, N=32, K=64
# right answers: H100
kernel: kernel.fp16_e4m3_2.3.3.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp16_e4m3_2.a_ptr.npy}
  - {file: fp16_e4m3_2.a_scale_ptr.npy}
  - {file: fp16_e4m3_2.b_ptr.npy}
  - {file: fp16_e4m3_2.b_scale_ptr.npy}
  - {file: fp16_e4m3_2.out_ptr.npy, expect: fp16_e4m3_2.out_ptr.expected.npy}
