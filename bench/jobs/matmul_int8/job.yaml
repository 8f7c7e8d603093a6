# benchmark size of: GEMM: i8 tiles, with the weights transposed as they are loaded
# compiled with BM=128, BN=128, BK=128
kernel: kernel.ttir
grid: [8, 8]
args:
  a_ptr: {random: [1024, 2048], range: [-128, 128]}
  b_ptr: {random: [1024, 2048], range: [-128, 128]}
  c_ptr: {zeros: [1024, 1024]}
  N: 1024
  K: 2048
