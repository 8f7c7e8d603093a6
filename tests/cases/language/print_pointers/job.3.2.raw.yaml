# device_print of a pointer and of a tile of pointers
# Triton 3.2; tensors of i32
# right answers: H100
kernel: kernel.3.2.raw.ttir
grid: [1]
args:
  - {zeros: [2], expect: out_ptr.expected.npy}
