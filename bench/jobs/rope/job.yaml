# benchmark size of: rotary embedding: pairs are split and joined again
# compiled with H=32, D=128
kernel: kernel.ttir
grid: [4096]
args:
  x_ptr: {random: [4096, 32, 128]}
  cos_ptr: {random: [4096, 64]}
  sin_ptr: {random: [4096, 64]}
  out_ptr: {zeros: [4096, 32, 128]}
