# benchmark size of: tl.sort: a bitonic network on a tile of ten axes
# compiled with N=1024
kernel: kernel.ttir
grid: [512]
args:
  x_ptr: {random: [512, 1024]}
  out_ptr: {zeros: [512, 1024]}
