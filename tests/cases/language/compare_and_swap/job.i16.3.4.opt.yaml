# compare-and-swap on tiles and scalars
# Triton 3.4; tensors of i16; N=16
# right answers: H100
kernel: kernel.i16.3.4.opt.ttir
grid: [1]
args:
  - {file: i16.cell_ptr.npy, expect: i16.cell_ptr.expected.npy}
  - {file: i16.guess_ptr.npy}
  - {file: i16.new_ptr.npy}
  - {zeros: [17], expect: i16.old_ptr.expected.npy}
