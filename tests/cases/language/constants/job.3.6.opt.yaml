# every way that a constant is printed
# Triton 3.6; tensors of fp64, i64; N=8
# right answers: H100
kernel: kernel.3.6.opt.ttir
options: {permissive: true}
grid: [1]
args:
  f64_ptr: {file: f64_ptr.npy, expect: f64_ptr.expected.npy}
  i64_ptr: {zeros: [5, 8], expect: i64_ptr.expected.npy}
