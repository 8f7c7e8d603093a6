# maxima, minima and sums over infinities, NaN and signed zeros
# Triton 3.3; tensors of fp32; M=8, N=64
# right answers: H100
kernel: kernel.3.3.opt.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [6, 8], expect: out_ptr.expected.npy}
