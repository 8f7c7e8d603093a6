# the libdevice functions whose results are exact, in each rounding mode
# Triton 3.2; tensors of fp32
# right answers: H100
kernel: kernel.fp32.3.2.opt.ttir
grid: [1]
args:
  - {file: fp32.x_ptr.npy}
  - {file: fp32.y_ptr.npy}
  - {zeros: [42, 8], expect: fp32.out_ptr.expected.npy}
