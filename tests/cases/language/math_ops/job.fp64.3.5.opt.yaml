# the math dialect, division and remainder
# Triton 3.5; tensors of fp64; N=64
# right answers: H100
kernel: kernel.fp64.3.5.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: fp64.x_ptr.npy}
  y_ptr: {file: fp64.y_ptr.npy}
  out_ptr: {zeros: [16, 64], expect: fp64.out_ptr.expected.npy, rtol: 1e-14, atol: 5e-15}
