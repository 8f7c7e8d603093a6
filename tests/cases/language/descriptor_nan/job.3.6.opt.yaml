# a descriptor that pads with NaN
# Triton 3.6; tensors of fp32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [128], expect: out_ptr.expected.npy}
  M: 7
  N: 24
