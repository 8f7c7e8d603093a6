# parameters of every scalar type, and the grid's own numbers
# Triton 3.3; tensors of i64, fp64
# right answers: NumPy
kernel: kernel.3.3.opt.ttir
options: {permissive: true}
grid: [2, 3, 2]
args:
  - {zeros: [12, 8], expect: int_ptr.expected.npy}
  - {zeros: [12, 2], expect: float_ptr.expected.npy}
  - -100
  - -30000
  - -7
  - -1099511627779
  - 4000000000
  - 18446744073709551607
  - 1
  - 0.1
  - 0.1
