# descriptors of rank 1 to 3, with ragged edges, carried round a loop
# Triton 3.6; tensors of u8; B=32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [2]
args:
  x_ptr: {file: x_ptr.npy}
  y_ptr: {file: y_ptr.npy}
  out_ptr: {zeros: [2, 13, 48], expect: out_ptr.expected.npy}
  flat_ptr: {zeros: [2, 32], expect: flat_ptr.expected.npy}
  M: 13
  N: 48
