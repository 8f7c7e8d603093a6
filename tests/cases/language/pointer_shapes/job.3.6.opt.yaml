# tiles of pointers joined, split, gathered and reduced
# Triton 3.6; tensors of i32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [1]
args:
  a_ptr: {file: a_ptr.npy}
  b_ptr: {file: b_ptr.npy}
  out_ptr: {zeros: [112], expect: out_ptr.expected.npy}
