# tiles that stay alive while a loop or a product overwrites their successors
# Triton 3.5; tensors of fp32
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [1088], expect: out_ptr.expected.npy}
  n: 3
