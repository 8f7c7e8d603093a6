# calls with several results, calls that are not inlined, and early returns
# Triton 3.6; tensors of i32
# right answers: H100
kernel: kernel.3.6.raw.ttir
grid: [20]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [20, 8], expect: out_ptr.expected.npy}
  n: 5
