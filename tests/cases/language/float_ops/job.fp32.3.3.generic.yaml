# exactly rounded float arithmetic and comparisons, with NaN, infinities and subnormals
# Triton 3.3; tensors of fp32; N=128
# right answers: H100
kernel: kernel.fp32.3.3.generic.ttir
grid: [1]
args:
  - {file: fp32.x_ptr.npy}
  - {file: fp32.y_ptr.npy}
  - {zeros: [16, 128], expect: fp32.out_ptr.expected.npy}
