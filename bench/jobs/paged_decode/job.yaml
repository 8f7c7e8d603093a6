# benchmark size of: attention of one token: products as sums over pages from a table
# compiled with D=128, PAGE=16
kernel: kernel.ttir
grid: [256]
args:
  q_ptr: {random: [256, 128]}
  k_ptr: {random: [8192, 16, 128]}
  v_ptr: {random: [8192, 16, 128]}
  table_ptr: {random: [256, 32], range: [0, 8192]}
  len_ptr: {random: [256], range: [497, 513]}
  out_ptr: {zeros: [256, 128]}
  max_pages: 32
