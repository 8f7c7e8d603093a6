# the libdevice functions that kernels use most
# Triton 3.3; tensors of fp32; N=32
# right answers: H100
kernel: kernel.3.3.generic.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {file: y_ptr.npy}
  - {zeros: [12, 32], expect: out_ptr.expected.npy, rtol: 2e-06, atol: 2e-08}
