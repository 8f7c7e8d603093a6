# descriptors made on the host and passed as parameters
# Triton 3.6; tensors of fp32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [2, 2]
args:
  - {file: source.npy}
  - 11
  - 20
  - 20
  - 1
  - {zeros: [11, 20], expect: target.expected.npy}
  - 11
  - 20
  - 20
  - 1
