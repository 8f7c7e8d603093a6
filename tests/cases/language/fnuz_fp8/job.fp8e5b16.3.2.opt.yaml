# the fp8 types with no negative zero, widened and narrowed again
# Triton 3.2; tensors of fp8e5b16, fp32
# right answers: PyTorch
kernel: kernel.fp8e5b16.3.2.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp8e5b16.x_ptr.npy}
  - {zeros: [256], expect: fp8e5b16.wide_ptr.expected.npy}
  - {zeros: [256], expect: fp8e5b16.back_ptr.expected.npy}
