# a search in each lane, then a scatter
# Triton 3.2; tensors of fp32, i64, i32; B=32
# right answers: H100
kernel: kernel.3.2.opt.ttir
grid: [4]
args:
  - {file: sorted_ptr.npy}
  - {file: x_ptr.npy}
  - {zeros: [100], expect: out_ptr.expected.npy}
  - {zeros: [38], expect: count_ptr.expected.npy}
  - 37
  - 100
