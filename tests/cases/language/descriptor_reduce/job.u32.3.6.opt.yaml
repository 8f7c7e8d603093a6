# reductions into memory through a descriptor
# Triton 3.6; tensors of u32; KINDS=6
# right answers: H100
kernel: kernel.u32.3.6.opt.ttir
grid: [3]
args:
  x_ptr: {file: u32.x_ptr.npy}
  out_ptr: {file: u32.out_ptr.npy, expect: u32.out_ptr.expected.npy}
  M: 6
  N: 8
