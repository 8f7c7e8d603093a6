# a descriptor that pads with NaN
# Triton 3.5; tensors of fp32
# right answers: H100
kernel: kernel.3.5.generic.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [128], expect: out_ptr.expected.npy}
  - 7
  - 24
