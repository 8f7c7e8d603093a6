# exactly rounded float arithmetic and comparisons, with NaN, infinities and subnormals
# Triton 3.5; tensors of fp16; N=128
# right answers: H100
kernel: kernel.fp16.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: fp16.x_ptr.npy}
  y_ptr: {file: fp16.y_ptr.npy}
  out_ptr: {zeros: [16, 128], expect: fp16.out_ptr.expected.npy}
