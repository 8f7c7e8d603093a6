# triangles, bands, holes and windows as masks; negative and zero strides
# Triton 3.2; tensors of i32; B=8
# right answers: H100
kernel: kernel.i32_1.3.2.opt.ttir
grid: [1]
args:
  - {file: i32_1.x_ptr.npy}
  - {zeros: [11, 8, 8], expect: i32_1.out_ptr.expected.npy}
  - 0
  - -8
  - -1
  - 63
