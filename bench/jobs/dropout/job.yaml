# benchmark size of: seeded dropout: ten rounds of Philox for each element
# compiled with BLOCK=1024
kernel: kernel.ttir
grid: [4096]
args:
  x_ptr: {random: [4194304]}
  out_ptr: {zeros: [4194304]}
  n: 4194304
  p: 0.1
  seed: 7
