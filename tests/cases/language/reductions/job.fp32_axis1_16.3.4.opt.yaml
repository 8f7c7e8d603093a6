# the standard reductions along one axis of a tile of rank 3
# Triton 3.4; tensors of fp32, i32; AXIS=1, A=2, B=16, C=4
# right answers: H100
kernel: kernel.fp32_axis1_16.3.4.opt.ttir
grid: [1]
args:
  - {file: fp32_axis1_16.x_ptr.npy}
  - {zeros: [6, 8], expect: fp32_axis1_16.out_ptr.expected.npy}
  - {zeros: [2, 8], expect: fp32_axis1_16.index_ptr.expected.npy}
