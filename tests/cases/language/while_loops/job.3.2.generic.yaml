# nested while loops with tile state, and short conditions
# Triton 3.2; tensors of i32; N=8
# right answers: H100
kernel: kernel.3.2.generic.ttir
grid: [4]
args:
  - {file: x_ptr.npy}
  - {zeros: [4, 8], expect: out_ptr.expected.npy}
  - {zeros: [4], expect: steps_ptr.expected.npy}
