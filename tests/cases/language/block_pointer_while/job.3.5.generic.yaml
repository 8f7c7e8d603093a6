# a block pointer chosen by a branch and carried round a while loop
# Triton 3.5; tensors of i32
# right answers: NumPy
kernel: kernel.3.5.generic.ttir
grid: [2]
args:
  - {file: a_ptr.npy}
  - {file: b_ptr.npy}
  - {zeros: [2, 8], expect: out_ptr.expected.npy}
  - 14
