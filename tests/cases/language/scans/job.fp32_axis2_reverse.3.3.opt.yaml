# sums, products and a combiner that does not commute, along each axis and reversed
# Triton 3.3; tensors of fp32; AXIS=2, REVERSE=True, A=2, B=2, C=32
# right answers: H100
kernel: kernel.fp32_axis2_reverse.3.3.opt.ttir
grid: [1]
args:
  - {file: fp32_axis2_reverse.x_ptr.npy}
  - {file: fp32_axis2_reverse.sign_ptr.npy}
  - {zeros: [4, 2, 2, 32], expect: fp32_axis2_reverse.out_ptr.expected.npy}
