# Adds two vectors of 1000 floats. kernel.ttir is what Triton makes of kernel.py with BLOCK=256.
kernel: kernel.ttir
grid: [4]
args:
  x_ptr: {file: x.npy}
  y_ptr: {file: y.npy}
  out_ptr: {zeros: [1000], expect: sum.npy}
  n: 1000
