# the transcendental functions of libdevice
# Triton 3.4; tensors of fp32
# right answers: H100
kernel: kernel.fp32.3.4.opt.ttir
grid: [1]
args:
  - {file: fp32.x_ptr.npy}
  - {file: fp32.y_ptr.npy}
  - {zeros: [53, 8], expect: fp32.out_ptr.expected.npy, rtol: 3e-06, atol: 3e-07}
