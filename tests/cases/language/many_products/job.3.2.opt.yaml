# persistent programs over products of different sizes, through a pointer table
# Triton 3.2; tensors of fp16, i32, i64; B=16
# right answers: H100
kernel: kernel.3.2.opt.ttir
grid: [4]
args:
  - {file: pool_ptr.npy}
  - {zeros: [1536], expect: out_ptr.expected.npy}
  - {file: sizes_ptr.npy}
  - {zeros: [36]}
  - 3
