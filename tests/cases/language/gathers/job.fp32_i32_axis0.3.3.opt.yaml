# tl.gather along each axis, with an index of another length
# Triton 3.3; tensors of fp32, i32; AXIS=0
# right answers: H100
kernel: kernel.fp32_i32_axis0.3.3.opt.ttir
grid: [1]
args:
  - {file: fp32_i32_axis0.x_ptr.npy}
  - {file: fp32_i32_axis0.index_ptr.npy}
  - {zeros: [256], expect: fp32_i32_axis0.out_ptr.expected.npy}
