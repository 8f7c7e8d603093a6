# the fp8 types with no negative zero, widened and narrowed again
# Triton 3.6; tensors of fp8e4b8, fp32
# right answers: PyTorch
kernel: kernel.fp8e4b8.3.6.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: fp8e4b8.x_ptr.npy}
  wide_ptr: {zeros: [256], expect: fp8e4b8.wide_ptr.expected.npy}
  back_ptr: {zeros: [256], expect: fp8e4b8.back_ptr.expected.npy}
