# every atomic: old values where lanes are apart, totals where they collide
# Triton 3.3; tensors of fp32; N=16
# right answers: H100
kernel: kernel.fp32.3.3.opt.ttir
grid: [3]
args:
  - {file: fp32.x_ptr.npy}
  - {file: fp32.own_ptr.npy, expect: fp32.own_ptr.expected.npy}
  - {zeros: [3, 8, 16], expect: fp32.old_ptr.expected.npy}
  - {file: fp32.shared_ptr.npy, expect: fp32.shared_ptr.expected.npy}
