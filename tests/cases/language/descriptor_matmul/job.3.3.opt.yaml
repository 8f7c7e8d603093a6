# a persistent product through descriptors, with leading ones reshaped away
# Triton 3.3; tensors of fp16; B=16
# right answers: H100
kernel: kernel.3.3.opt.ttir
grid: [3]
args:
  - {file: a_ptr.npy}
  - {file: b_ptr.npy}
  - {zeros: [20, 24], expect: c_ptr.expected.npy}
  - 20
  - 24
  - 40
