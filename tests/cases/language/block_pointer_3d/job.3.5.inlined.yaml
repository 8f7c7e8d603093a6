# a block pointer of rank 3 in a while loop and through a call
# Triton 3.5; tensors of fp32
# right answers: H100
kernel: kernel.3.5.inlined.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [64], expect: out_ptr.expected.npy}
  A: 3
  B: 6
  C: 9
