# rows gathered and scattered through descriptors
# Triton 3.3; tensors of fp32, i32
# right answers: NumPy
kernel: kernel.3.3.opt.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {file: from_ptr.npy}
  - {file: to_ptr.npy}
  - {zeros: [10, 20], expect: out_ptr.expected.npy}
  - 10
  - 20
  - 8
