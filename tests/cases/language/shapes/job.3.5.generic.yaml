# join, split, cat, interleave, permute, reshape and broadcast
# Triton 3.5; tensors of fp16
# right answers: H100
kernel: kernel.3.5.generic.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [9, 128], expect: out_ptr.expected.npy}
