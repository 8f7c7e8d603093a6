# every fp8 bit pattern widened
# Triton 3.5; tensors of fp8e5, fp16, bf16, fp32, u8
# right answers: H100; bf16 by NumPy, since the H100 widens e5m2 infinities and NaN to finite bf16
kernel: kernel.fp8e5.3.5.opt.ttir
options: {permissive: true}
grid: [1]
args:
  x_ptr: {file: fp8e5.x_ptr.npy}
  half_ptr: {zeros: [256], expect: fp8e5.half_ptr.expected.npy}
  brain_ptr: {zeros: [256], expect: fp8e5.brain_ptr.expected.npy}
  float_ptr: {zeros: [256], expect: fp8e5.float_ptr.expected.npy}
  bits_ptr: {zeros: [256], expect: fp8e5.bits_ptr.expected.npy}
