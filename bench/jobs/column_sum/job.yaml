# benchmark size of: a sum down the rows of a matrix, in a loop of small tiles
# compiled with BR=8, BC=128
kernel: kernel.ttir
grid: [32]
args:
  x_ptr: {random: [4096, 4096]}
  out_ptr: {zeros: [4096]}
  rows: 4096
  cols: 4096
