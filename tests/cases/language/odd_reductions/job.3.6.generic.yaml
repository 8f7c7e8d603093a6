# reductions and scans over sizes that are not powers of two
# Triton 3.6; tensors of fp32; M=3, N=5, AXIS=1
# right answers: NumPy
kernel: kernel.3.6.generic.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [5, 3], expect: out_ptr.expected.npy}
  - {zeros: [3, 5], expect: scan_ptr.expected.npy}
