# a block pointer chosen by a branch and carried round a while loop
# Triton 3.6; tensors of i32
# right answers: NumPy
kernel: kernel.3.6.raw.ttir
grid: [2]
args:
  a_ptr: {file: a_ptr.npy}
  b_ptr: {file: b_ptr.npy}
  out_ptr: {zeros: [2, 8], expect: out_ptr.expected.npy}
  n: 14
