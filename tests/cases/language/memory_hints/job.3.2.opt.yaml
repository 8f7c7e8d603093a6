# cache, eviction and alignment hints, assumptions and barriers
# Triton 3.2; tensors of fp32; N=16
# right answers: H100
kernel: kernel.3.2.opt.ttir
grid: [2]
args:
  - {file: x_ptr.npy}
  - {zeros: [5, 32], expect: out_ptr.expected.npy}
  - 27
