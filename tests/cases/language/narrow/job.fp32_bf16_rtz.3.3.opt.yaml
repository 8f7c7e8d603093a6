# floats narrowed to nearest-even or toward zero
# Triton 3.3; tensors of fp32, bf16; MODE=rtz, N=128
# right answers: H100
kernel: kernel.fp32_bf16_rtz.3.3.opt.ttir
grid: [1]
args:
  - {file: fp32_bf16_rtz.x_ptr.npy}
  - {zeros: [128], expect: fp32_bf16_rtz.out_ptr.expected.npy}
  - {zeros: [128], expect: fp32_bf16_rtz.back_ptr.expected.npy}
