# pointers chosen by where and if, and carried round loops
# Triton 3.4; tensors of i32; N=16
# right answers: H100
kernel: kernel.3.4.opt.ttir
grid: [3]
args:
  - {file: a_ptr.npy}
  - {file: b_ptr.npy}
  - {zeros: [3, 6, 16], expect: out_ptr.expected.npy}
  - 5
  - 3
