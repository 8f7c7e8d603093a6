# every atomic: old values where lanes are apart, totals where they collide
# Triton 3.5; tensors of i32; N=16
# right answers: H100
kernel: kernel.i32.3.5.opt.ttir
grid: [3]
args:
  x_ptr: {file: i32.x_ptr.npy}
  own_ptr: {file: i32.own_ptr.npy, expect: i32.own_ptr.expected.npy}
  old_ptr: {zeros: [3, 8, 16], expect: i32.old_ptr.expected.npy}
  shared_ptr: {file: i32.shared_ptr.npy, expect: i32.shared_ptr.expected.npy}
