# device_print of scalars, tiles and nothing
# Triton 3.4; tensors of i32, fp32
# right answers: H100
kernel: kernel.3.4.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: int_ptr.npy}
  - {file: float_ptr.npy}
  - {zeros: [2], expect: out_ptr.expected.npy}
