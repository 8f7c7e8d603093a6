# exactly rounded float arithmetic and comparisons, with NaN, infinities and subnormals
# Triton 3.6; tensors of bf16; N=128
# right answers: H100
kernel: kernel.bf16.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: bf16.x_ptr.npy}
  y_ptr: {file: bf16.y_ptr.npy}
  out_ptr: {zeros: [16, 128], expect: bf16.out_ptr.expected.npy}
