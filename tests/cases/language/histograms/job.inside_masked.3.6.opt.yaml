# a histogram, with or without a mask
# Triton 3.6; tensors of i32; MASKED=True, N=256, BINS=32
# right answers: H100
kernel: kernel.inside_masked.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: inside_masked.x_ptr.npy}
  out_ptr: {zeros: [32], expect: inside_masked.out_ptr.expected.npy}
