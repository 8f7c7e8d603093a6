# a product whose programs go in groups, with rows wrapped by % M
# Triton 3.6; tensors of fp16; BM=16, BN=16, BK=16, GROUP=2
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [6]
args:
  a_ptr: {file: a_ptr.npy}
  b_ptr: {file: b_ptr.npy}
  c_ptr: {zeros: [777], expect: c_ptr.expected.npy}
  M: 37
  N: 21
  K: 40
  a_row: 40
  b_step: 21
  c_row: 21
