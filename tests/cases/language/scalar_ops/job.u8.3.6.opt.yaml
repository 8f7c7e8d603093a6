# the same operations on scalars, and scalar parameters of several types
# Triton 3.6; tensors of u8
# right answers: H100
kernel: kernel.u8.3.6.opt.ttir
grid: [32]
args:
  x_ptr: {file: u8.x_ptr.npy}
  y_ptr: {file: u8.y_ptr.npy}
  out_ptr: {zeros: [32, 8], expect: u8.out_ptr.expected.npy}
