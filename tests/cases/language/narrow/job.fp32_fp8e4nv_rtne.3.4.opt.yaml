# floats narrowed to nearest-even or toward zero
# Triton 3.4; tensors of fp32, fp8e4nv; MODE=rtne, N=128
# right answers: H100
kernel: kernel.fp32_fp8e4nv_rtne.3.4.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp32_fp8e4nv_rtne.x_ptr.npy}
  - {zeros: [128], expect: fp32_fp8e4nv_rtne.out_ptr.expected.npy}
  - {zeros: [128], expect: fp32_fp8e4nv_rtne.back_ptr.expected.npy}
