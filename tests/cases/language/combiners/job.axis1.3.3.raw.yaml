# combiners with branches, calls, constants and values of several types
# Triton 3.3; tensors of i32; M=8, N=16, AXIS=1
# right answers: H100
kernel: kernel.axis1.3.3.raw.ttir
grid: [1]
args:
  - {file: axis1.x_ptr.npy}
  - {zeros: [5, 8], expect: axis1.out_ptr.expected.npy}
  - {zeros: [2, 128], expect: axis1.scan_ptr.expected.npy}
