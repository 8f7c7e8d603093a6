# tiles of pointers joined, split, gathered and reduced
# Triton 3.3; tensors of i32
# right answers: H100
kernel: kernel.3.3.generic.ttir
grid: [1]
args:
  - {file: a_ptr.npy}
  - {file: b_ptr.npy}
  - {zeros: [112], expect: out_ptr.expected.npy}
