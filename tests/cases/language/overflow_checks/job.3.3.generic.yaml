# the assertions that debug mode adds, in combiners too, none of which fails
# Triton 3.3; tensors of i32; N=32
# right answers: H100
kernel: kernel.3.3.generic.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [32], expect: out_ptr.expected.npy}
  - 7
