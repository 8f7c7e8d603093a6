# the largest values of each row, and a descending sort
# Triton 3.6; tensors of fp32; M=2, N=8, K=2
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  top_ptr: {zeros: [2, 2], expect: top_ptr.expected.npy}
  sorted_ptr: {zeros: [2, 8], expect: sorted_ptr.expected.npy}
