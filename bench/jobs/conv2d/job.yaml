# benchmark size of: convolution: gathered rows of pixels into small products
# compiled with C=64, F=64, BP=64
kernel: kernel.ttir
grid: [1024]
args:
  x_ptr: {random: [256, 256, 64]}
  w_ptr: {random: [3, 3, 64, 64]}
  out_ptr: {zeros: [256, 256, 64]}
  H: 256
  W: 256
