# a histogram, with or without a mask
# Triton 3.4; tensors of i32; MASKED=False, N=256, BINS=32
# right answers: NumPy
kernel: kernel.outside.3.4.opt.ttir
grid: [1]
args:
  - {file: outside.x_ptr.npy}
  - {zeros: [32], expect: outside.out_ptr.expected.npy}
