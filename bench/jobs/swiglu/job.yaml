# benchmark size of: activation: f16, with rows that leave a third of the last tile masked
# compiled with BLOCK=4096
kernel: kernel.ttir
grid: [1024]
args:
  gate_ptr: {random: [1024, 11008]}
  value_ptr: {random: [1024, 11008]}
  out_ptr: {zeros: [1024, 11008]}
  cols: 11008
