# the assertions that debug mode adds, in combiners too, none of which fails
# Triton 3.6; tensors of i32; N=32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [32], expect: out_ptr.expected.npy}
  n: 7
