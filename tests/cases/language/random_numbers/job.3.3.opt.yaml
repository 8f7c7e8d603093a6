# Philox integers, uniform and normal numbers
# Triton 3.3; tensors of u32, fp32; N=32
# right answers: H100
kernel: kernel.3.3.opt.ttir
grid: [2]
args:
  - {zeros: [64], expect: bits_ptr.expected.npy}
  - {zeros: [64], expect: uniform_ptr.expected.npy}
  - {zeros: [64], expect: normal_ptr.expected.npy, rtol: 1e-05, atol: 2e-06}
  - 35184372088909
