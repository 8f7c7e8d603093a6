# callees that return early, called from loops and branches, with tiles
# Triton 3.2; tensors of i32; N=8
# right answers: Triton's interpreter
kernel: kernel.3.2.opt.ttir
grid: [8]
args:
  - {file: x_ptr.npy}
  - {zeros: [8, 8], expect: out_ptr.expected.npy}
  - {zeros: [8, 8], expect: mark_ptr.expected.npy}
  - 6
