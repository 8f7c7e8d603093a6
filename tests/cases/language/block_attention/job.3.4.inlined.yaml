# causal attention through block pointers and a helper with a loop
# Triton 3.4; tensors of fp16; D=16, B=16
# right answers: H100
kernel: kernel.3.4.inlined.ttir
grid: [3, 2]
args:
  - {file: q_ptr.npy}
  - {file: k_ptr.npy}
  - {file: v_ptr.npy}
  - {zeros: [2, 41, 16], expect: out_ptr.expected.npy, rtol: 0.001, atol: 0.001}
  - 41
