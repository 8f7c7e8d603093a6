# every fp8 bit pattern widened
# Triton 3.4; tensors of fp8e4nv, fp16, bf16, fp32, u8
# right answers: H100
kernel: kernel.fp8e4nv.3.4.opt.ttir
options: {permissive: true}
grid: [1]
args:
  - {file: fp8e4nv.x_ptr.npy}
  - {zeros: [256], expect: fp8e4nv.half_ptr.expected.npy}
  - {zeros: [256], expect: fp8e4nv.brain_ptr.expected.npy}
  - {zeros: [256], expect: fp8e4nv.float_ptr.expected.npy}
  - {zeros: [256], expect: fp8e4nv.bits_ptr.expected.npy}
