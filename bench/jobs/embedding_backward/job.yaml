# benchmark size of: scatter: atomic sums of rows into a table
# compiled with D=1024, BT=8
kernel: kernel.ttir
grid: [2048]
args:
  grad_ptr: {random: [16384, 1024]}
  token_ptr: {random: [16384], range: [0, 8192]}
  table_ptr: {zeros: [8192, 1024]}
  n: 16384
