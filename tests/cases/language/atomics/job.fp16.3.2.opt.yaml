# every atomic: old values where lanes are apart, totals where they collide
# Triton 3.2; tensors of fp16; N=16
# right answers: H100
kernel: kernel.fp16.3.2.opt.ttir
grid: [3]
args:
  - {file: fp16.x_ptr.npy}
  - {file: fp16.own_ptr.npy, expect: fp16.own_ptr.expected.npy}
  - {zeros: [3, 8, 16], expect: fp16.old_ptr.expected.npy}
  - {file: fp16.shared_ptr.npy, expect: fp16.shared_ptr.expected.npy}
