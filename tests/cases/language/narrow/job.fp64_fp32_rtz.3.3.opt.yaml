# floats narrowed to nearest-even or toward zero
# Triton 3.3; tensors of fp64, fp32; MODE=rtz, N=128
# right answers: NumPy
kernel: kernel.fp64_fp32_rtz.3.3.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp64_fp32_rtz.x_ptr.npy}
  - {zeros: [128], expect: fp64_fp32_rtz.out_ptr.expected.npy}
  - {zeros: [128], expect: fp64_fp32_rtz.back_ptr.expected.npy}
