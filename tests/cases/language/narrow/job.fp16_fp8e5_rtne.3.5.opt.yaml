# floats narrowed to nearest-even or toward zero
# Triton 3.5; tensors of fp16, fp8e5, fp32; MODE=rtne, N=128
# right answers: H100
kernel: kernel.fp16_fp8e5_rtne.3.5.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: fp16_fp8e5_rtne.x_ptr.npy}
  out_ptr: {zeros: [128], expect: fp16_fp8e5_rtne.out_ptr.expected.npy}
  back_ptr: {zeros: [128], expect: fp16_fp8e5_rtne.back_ptr.expected.npy}
