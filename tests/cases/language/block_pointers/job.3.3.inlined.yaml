# block pointers with padding, negative offsets, loops and branches
# Triton 3.3; tensors of fp16; PAD=nan, B=8
# right answers: H100
kernel: kernel.3.3.inlined.ttir
grid: [3]
args:
  - {file: x_ptr.npy}
  - {zeros: [19, 27], expect: out_ptr.expected.npy}
  - {zeros: [3, 8], expect: edge_ptr.expected.npy}
  - 19
  - 27
