# map_elementwise with branches, loops, several results and packed lanes
# Triton 3.5; tensors of i32; N=256
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  x_ptr: {file: x_ptr.npy}
  y_ptr: {file: y_ptr.npy}
  out_ptr: {zeros: [4, 256], expect: out_ptr.expected.npy}
