# reductions into memory through a descriptor
# Triton 3.4; tensors of bf16; KINDS=3
# right answers: H100
kernel: kernel.bf16.3.4.opt.ttir
grid: [3]
args:
  - {file: bf16.x_ptr.npy}
  - {file: bf16.out_ptr.npy, expect: bf16.out_ptr.expected.npy}
  - 6
  - 8
