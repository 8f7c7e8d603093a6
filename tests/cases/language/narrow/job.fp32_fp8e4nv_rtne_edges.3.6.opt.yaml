# floats narrowed to nearest-even or toward zero
# Triton 3.6; tensors of fp32, fp8e4nv; MODE=rtne, N=32
# right answers: H100
kernel: kernel.fp32_fp8e4nv_rtne_edges.3.6.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: fp32_fp8e4nv_rtne_edges.x_ptr.npy}
  out_ptr: {zeros: [32], expect: fp32_fp8e4nv_rtne_edges.out_ptr.expected.npy}
  back_ptr: {zeros: [32], expect: fp32_fp8e4nv_rtne_edges.back_ptr.expected.npy}
