# tiles of rank 4 to 8
# Triton 3.6; tensors of i32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [1088], expect: out_ptr.expected.npy}
