# benchmark size of: a flat index taken apart with // and %, as generated kernels do
# compiled with BLOCK=2048
kernel: kernel.ttir
grid: [6272]
args:
  x_ptr: {random: [16, 256, 56, 56]}
  bias_ptr: {random: [256]}
  out_ptr: {zeros: [16, 256, 56, 56]}
  n: 12845056
  channels: 256
  pixels: 3136
