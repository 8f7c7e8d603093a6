# map_elementwise with branches, loops, several results and packed lanes
# Triton 3.5; tensors of i32; N=256
# right answers: H100
kernel: kernel.3.5.generic.ttir
grid: [1]
args:
  - {file: x_ptr.npy}
  - {file: y_ptr.npy}
  - {zeros: [4, 256], expect: out_ptr.expected.npy}
