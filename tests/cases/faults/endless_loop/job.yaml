# 0 never reaches 1; no retry can help
kernel: kernel.ttir
grid: [2]
options: {loop_budget: 1}
args:
  start_ptr: {file: start_ptr.npy}
  steps_ptr: {zeros: [2]}
