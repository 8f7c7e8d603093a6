# the libdevice functions that kernels use most
# Triton 3.6; tensors of fp32; N=32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  y_ptr: {file: y_ptr.npy}
  out_ptr: {zeros: [12, 32], expect: out_ptr.expected.npy, rtol: 2e-06, atol: 2e-08}
