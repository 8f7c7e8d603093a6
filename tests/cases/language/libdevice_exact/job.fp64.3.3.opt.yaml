# the libdevice functions whose results are exact, in each rounding mode
# Triton 3.3; tensors of fp64
# right answers: H100
kernel: kernel.fp64.3.3.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp64.x_ptr.npy}
  - {file: fp64.y_ptr.npy}
  - {zeros: [42, 8], expect: fp64.out_ptr.expected.npy}
