# compare-and-swap on tiles and scalars
# Triton 3.5; tensors of fp64; N=16
# right answers: H100
kernel: kernel.fp64.3.5.opt.ttir
grid: [1]
args:
  cell_ptr: {file: fp64.cell_ptr.npy, expect: fp64.cell_ptr.expected.npy}
  guess_ptr: {file: fp64.guess_ptr.npy}
  new_ptr: {file: fp64.new_ptr.npy}
  old_ptr: {zeros: [17], expect: fp64.old_ptr.expected.npy}
