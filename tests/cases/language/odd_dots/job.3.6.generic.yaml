# matrix products whose sizes are not powers of two
# Triton 3.6; tensors of fp32; M=13, N=17, K=33
# right answers: NumPy
kernel: kernel.3.6.generic.ttir
grid: [1]
args:
  - {file: a_ptr.npy}
  - {file: b_ptr.npy}
  - {file: out_ptr.npy, expect: out_ptr.expected.npy}
