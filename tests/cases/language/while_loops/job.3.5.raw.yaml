# nested while loops with tile state, and short conditions
# Triton 3.5; tensors of i32; N=8
# right answers: H100
kernel: kernel.3.5.raw.ttir
grid: [4]
args:
  x_ptr: {file: x_ptr.npy}
  out_ptr: {zeros: [4, 8], expect: out_ptr.expected.npy}
  steps_ptr: {zeros: [4], expect: steps_ptr.expected.npy}
