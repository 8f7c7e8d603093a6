# every atomic: old values where lanes are apart, totals where they collide
# Triton 3.6; tensors of u64; N=16
# right answers: H100
kernel: kernel.u64.3.6.opt.ttir
grid: [3]
args:
  x_ptr: {file: u64.x_ptr.npy}
  own_ptr: {file: u64.own_ptr.npy, expect: u64.own_ptr.expected.npy}
  old_ptr: {zeros: [3, 8, 16], expect: u64.old_ptr.expected.npy}
  shared_ptr: {file: u64.shared_ptr.npy, expect: u64.shared_ptr.expected.npy}
