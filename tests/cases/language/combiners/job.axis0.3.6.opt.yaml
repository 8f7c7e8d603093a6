# combiners with branches, calls, constants and values of several types
# Triton 3.6; tensors of i32; M=8, N=16, AXIS=0
# right answers: H100
kernel: kernel.axis0.3.6.opt.ttir
grid: [1]
args:
  x_ptr: {file: axis0.x_ptr.npy}
  out_ptr: {zeros: [5, 16], expect: axis0.out_ptr.expected.npy}
  scan_ptr: {zeros: [2, 128], expect: axis0.scan_ptr.expected.npy}
