# integer arithmetic, shifts, comparisons and bit operations at the edges of each type
# Triton 3.3; tensors of u64; N=64
# right answers: H100
kernel: kernel.u64_64.3.3.generic.ttir
grid: [1]
args:
  - {file: u64_64.x_ptr.npy}
  - {file: u64_64.y_ptr.npy}
  - {file: u64_64.d_ptr.npy}
  - {file: u64_64.s_ptr.npy}
  - {zeros: [16, 64], expect: u64_64.out_ptr.expected.npy}
