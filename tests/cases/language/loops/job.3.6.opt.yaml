# negative and runtime steps, empty loops, and carried values that swap
# Triton 3.6; tensors of i32, i64; N=8
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [6]
args:
  x_ptr: {file: x_ptr.npy}
  bounds_ptr: {file: bounds_ptr.npy}
  out_ptr: {zeros: [6, 4, 8], expect: out_ptr.expected.npy}
