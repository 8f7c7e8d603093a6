# the standard reductions along one axis of a tile of rank 3
# Triton 3.5; tensors of i64, i32; AXIS=2, A=2, B=2, C=32
# right answers: H100
kernel: kernel.i64_axis2_32.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: i64_axis2_32.x_ptr.npy}
  out_ptr: {zeros: [6, 4], expect: i64_axis2_32.out_ptr.expected.npy}
  index_ptr: {zeros: [2, 4], expect: i64_axis2_32.index_ptr.expected.npy}
