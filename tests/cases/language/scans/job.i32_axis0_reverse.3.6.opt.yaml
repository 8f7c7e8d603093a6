# sums, products and a combiner that does not commute, along each axis and reversed
# Triton 3.6; tensors of i32; AXIS=0, REVERSE=True, A=8, B=4, C=4
# right answers: H100
kernel: kernel.i32_axis0_reverse.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: i32_axis0_reverse.x_ptr.npy}
  sign_ptr: {file: i32_axis0_reverse.sign_ptr.npy}
  out_ptr: {zeros: [4, 8, 4, 4], expect: i32_axis0_reverse.out_ptr.expected.npy}
