# batched matrix products with a transposed operand
# Triton 3.5; tensors of bf16, fp32; B=2, M=16, K=32
# right answers: H100
kernel: kernel.3.5.opt.ttir
grid: [1]
args:
  a_ptr: {file: a_ptr.npy}
  b_ptr: {file: b_ptr.npy}
  out_ptr: {zeros: [2, 16, 16], expect: out_ptr.expected.npy}
