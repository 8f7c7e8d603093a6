# addresses stored as integers and loaded back, singly and as a tile
# Triton 3.5; tensors of fp32, i64; N=8
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  a_ptr: {file: a_ptr.npy}
  b_ptr: {file: b_ptr.npy}
  table_ptr: {zeros: [8]}
  out_ptr: {zeros: [11, 8], expect: out_ptr.expected.npy}
