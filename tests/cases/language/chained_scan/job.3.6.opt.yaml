# a prefix sum in which each program takes a ticket and waits for the one before
# Triton 3.6; tensors of i32; B=16
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [100]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [1590], expect: out_ptr.expected.npy}
  state_ptr: {zeros: [101], expect: state_ptr.expected.npy}
  n: 1590
