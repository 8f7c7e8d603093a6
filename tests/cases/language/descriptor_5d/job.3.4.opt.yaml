# a descriptor of rank 5, passed to a function
# Triton 3.4; tensors of i32
# right answers: H100
kernel: kernel.3.4.opt.ttir
grid: [3]
args:
  - {file: x_ptr.npy}
  - {zeros: [3, 256], expect: out_ptr.expected.npy}
