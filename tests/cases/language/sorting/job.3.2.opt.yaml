# sort and flip, which reshape a tile to a high rank
# Triton 3.2; tensors of i32; M=2, N=4
# right answers: H100
kernel: kernel.3.2.opt.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [2, 2, 4], expect: out_ptr.expected.npy}
