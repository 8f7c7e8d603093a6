# atomics whose lanes collide and whose results are used, checked by their sums
# Triton 3.6; tensors of i32; N=32
# right answers: H100
kernel: kernel.3.6.opt.ttir
grid: [4]
args:
  key_ptr: {file: key_ptr.npy}
  count_ptr: {zeros: [5], expect: count_ptr.expected.npy}
  seen_ptr: {zeros: [5, 64], expect: seen_ptr.expected.npy}
