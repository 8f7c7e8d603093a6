# offsets that wrap round in 8, 16 or 32 bits before they reach a pointer
# Triton 3.3; tensors of i16; N=16
# right answers: H100
kernel: kernel.3.3.opt.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [10, 16], expect: out_ptr.expected.npy}
  - 120
  - 1073741824
