# dot_scaled with a scale on the left only, the one form in Triton 3.2
# Triton 3.2; tensors of u8, fp32; A=e4m3, WIDTH=64
# right answers: H100
kernel: kernel.3.2.opt.ttir
grid: [1]
args:
  - {file: a_ptr.npy}
  - {file: scale_ptr.npy}
  - {file: b_ptr.npy}
  - {zeros: [32, 32], expect: out_ptr.expected.npy}
