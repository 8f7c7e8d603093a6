# benchmark size of: mean and variance of rows, with a combiner of three values
# compiled with R=2, C=1024
kernel: kernel.ttir
grid: [4096]
args:
  x_ptr: {random: [8192, 1024]}
  mean_ptr: {zeros: [8192]}
  var_ptr: {zeros: [8192]}
