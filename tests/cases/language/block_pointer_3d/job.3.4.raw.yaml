# a block pointer of rank 3 in a while loop and through a call
# Triton 3.4; tensors of fp32
# right answers: H100
kernel: kernel.3.4.raw.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [64], expect: out_ptr.expected.npy}
  - 3
  - 6
  - 9
