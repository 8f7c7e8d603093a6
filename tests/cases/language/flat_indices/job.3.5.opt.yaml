# a flat index taken apart with // and %, as generated kernels do
# Triton 3.5; tensors of fp32; B=32
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [4]
args:
  x_ptr: {file: x_ptr.npy}
  bias_ptr: {file: bias_ptr.npy}
  out_ptr: {zeros: [105], expect: out_ptr.expected.npy}
  sum_ptr: {zeros: [5], expect: sum_ptr.expected.npy}
  n: 105
  H: 5
  W: 7
