# loop attributes that change nothing in the results
# Triton 3.6; tensors of i32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  out_ptr: {zeros: [1], expect: out_ptr.expected.npy}
  n: 7
