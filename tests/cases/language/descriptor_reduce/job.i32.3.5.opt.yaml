# reductions into memory through a descriptor
# Triton 3.5; tensors of i32; KINDS=6
# right answers: H100
kernel: kernel.i32.3.5.opt.ttir
grid: [3]
args:
  x_ptr: {file: i32.x_ptr.npy}
  out_ptr: {file: i32.out_ptr.npy, expect: i32.out_ptr.expected.npy}
  M: 6
  N: 8
