# exactly rounded float arithmetic and comparisons, with NaN, infinities and subnormals
# Triton 3.3; tensors of fp64; N=128
# right answers: H100
kernel: kernel.fp64.3.3.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp64.x_ptr.npy}
  - {file: fp64.y_ptr.npy}
  - {zeros: [16, 128], expect: fp64.out_ptr.expected.npy}
