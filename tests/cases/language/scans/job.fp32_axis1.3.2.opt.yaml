# sums, products and a combiner that does not commute, along each axis and reversed
# Triton 3.2; tensors of fp32; AXIS=1, REVERSE=False, A=2, B=16, C=4
# right answers: H100
kernel: kernel.fp32_axis1.3.2.opt.ttir
grid: [1]
args:
  - {file: fp32_axis1.x_ptr.npy}
  - {file: fp32_axis1.sign_ptr.npy}
  - {zeros: [4, 2, 16, 4], expect: fp32_axis1.out_ptr.expected.npy}
