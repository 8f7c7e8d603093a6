# floats narrowed to nearest-even or toward zero
# Triton 3.4; tensors of fp32, fp16; MODE=rtz, N=32
# right answers: H100
kernel: kernel.fp32_fp16_rtz_edges.3.4.generic.ttir
grid: [1]
args:
  - {file: fp32_fp16_rtz_edges.x_ptr.npy}
  - {zeros: [32], expect: fp32_fp16_rtz_edges.out_ptr.expected.npy}
  - {zeros: [32], expect: fp32_fp16_rtz_edges.back_ptr.expected.npy}
