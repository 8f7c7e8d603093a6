# join, split, cat, interleave, permute, reshape and broadcast
# Triton 3.5; tensors of fp16
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [9, 128], expect: out_ptr.expected.npy}
