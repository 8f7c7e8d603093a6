# values and pointers reinterpreted
# Triton 3.3; tensors of fp32, i32, u8; N=16
# right answers: H100
kernel: kernel.3.3.generic.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: x_ptr.npy}
  - {zeros: [6, 16], expect: out_ptr.expected.npy}
  - {zeros: [80], expect: byte_ptr.expected.npy}
