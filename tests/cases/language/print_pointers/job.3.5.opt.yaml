# device_print of a pointer and of a tile of pointers
# Triton 3.5; tensors of i32
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  out_ptr: {zeros: [2], expect: out_ptr.expected.npy}
