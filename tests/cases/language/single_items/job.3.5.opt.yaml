# tiles of one element turned into scalars
# Triton 3.5; tensors of i32
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [2], expect: out_ptr.expected.npy}
