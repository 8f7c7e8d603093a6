# layer-norm gradients, with partial sums guarded by spin locks
# Triton 3.3; tensors of fp16, fp32, i32; GROUPS=3, B=32
# right answers: H100
kernel: kernel.3.3.opt.ttir
grid: [70]
args:
  - {file: x_ptr.npy}
  - {file: dy_ptr.npy}
  - {file: w_ptr.npy}
  - {zeros: [70, 25], expect: dx_ptr.expected.npy, rtol: 1e-05, atol: 1e-05}
  - {file: dw_ptr.npy, expect: dw_ptr.expected.npy, rtol: 1e-05, atol: 2e-05}
  - {zeros: [6], expect: lock_ptr.expected.npy}
  - 25
