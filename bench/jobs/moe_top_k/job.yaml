# benchmark size of: routing: softmax, then repeated argmax over short rows
# compiled with E=64, K=4, BT=32
kernel: kernel.ttir
grid: [2048]
args:
  logit_ptr: {random: [65536, 64]}
  weight_ptr: {zeros: [65536, 4]}
  expert_ptr: {zeros: [65536, 4]}
  tokens: 65536
