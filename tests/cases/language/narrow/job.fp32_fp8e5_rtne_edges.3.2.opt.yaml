# floats narrowed to nearest-even or toward zero
# Triton 3.2; tensors of fp32, fp8e5; MODE=rtne, N=32
# right answers: H100
kernel: kernel.fp32_fp8e5_rtne_edges.3.2.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp32_fp8e5_rtne_edges.x_ptr.npy}
  - {zeros: [32], expect: fp32_fp8e5_rtne_edges.out_ptr.expected.npy}
  - {zeros: [32], expect: fp32_fp8e5_rtne_edges.back_ptr.expected.npy}
