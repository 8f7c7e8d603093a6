# benchmark size of: a running sum along each row
# compiled with R=4, C=1024
kernel: kernel.ttir
grid: [2048]
args:
  x_ptr: {random: [8192, 1024]}
  out_ptr: {zeros: [8192, 1024]}
