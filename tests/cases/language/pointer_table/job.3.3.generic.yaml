# addresses stored as integers and loaded back, singly and as a tile
# Triton 3.3; tensors of fp32, i64; N=8
# right answers: H100
kernel: kernel.3.3.generic.ttir
grid: [1]
args:
  - {file: a_ptr.npy}
  - {file: b_ptr.npy}
  - {zeros: [8]}
  - {zeros: [11, 8], expect: out_ptr.expected.npy}
