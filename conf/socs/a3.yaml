# The A3 family.
# Figures are from NPUTargetSpec.td in Ascend/AscendNPU-IR. Memories are per core.

architecture: dav-c220
ub_kib: 192
l1_kib: 512
l0c_kib: 128

timing: # those of the 910B1, as Ascend/msopprof assumes; wake_us is fitted
  {wake_us: 0.108, mhz: 1850, hbm_gbps: 1540, gm_to_ub_gbps: 236.29, ub_to_gm_gbps: 200.57,
   gm_to_l1_gbps: 283.47, l0c_to_gm_gbps: 224.76, l1_to_l0_gbps: 305.20, on_chip_gbps: 232.87}

socs:
  - cube_cores: 20
    vector_cores: 40
    names:
      [Ascend910_9362, Ascend910_9363, Ascend910_9372]
  - cube_cores: 24
    vector_cores: 48
    names:
      [Ascend910_9381, Ascend910_9382, Ascend910_9391, Ascend910_9392]
