# integer arithmetic, shifts, comparisons and bit operations at the edges of each type
# Triton 3.5; tensors of u64; N=64
# right answers: H100
kernel: kernel.u64_64.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: u64_64.x_ptr.npy}
  y_ptr: {file: u64_64.y_ptr.npy}
  d_ptr: {file: u64_64.d_ptr.npy}
  s_ptr: {file: u64_64.s_ptr.npy}
  out_ptr: {zeros: [16, 64], expect: u64_64.out_ptr.expected.npy}
