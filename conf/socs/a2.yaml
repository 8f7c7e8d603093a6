# The A2 family.
# Figures are from NPUTargetSpec.td in Ascend/AscendNPU-IR. Memories are per core.
# Clocks and rates are from Ascend/msopprof; ../timing.yaml has those of the 910B3.

architecture: dav-c220
ub_kib: 192
l1_kib: 512
l0c_kib: 128

socs:
  - cube_cores: 24
    vector_cores: 48
    names: [Ascend910B1]
    timing: # the rate of HBM is fitted
      {mhz: 1850, hbm_gbps: 1530, gm_to_ub_gbps: 236.29, ub_to_gm_gbps: 200.57,
       gm_to_l1_gbps: 283.47, l0c_to_gm_gbps: 224.76, l1_to_l0_gbps: 305.20, on_chip_gbps: 232.87}
  - cube_cores: 24
    vector_cores: 48
    names: [Ascend910B2, Ascend910B2C]
  - cube_cores: 20
    vector_cores: 40
    names: [Ascend910B3]
  - cube_cores: 20
    vector_cores: 40
    names: [Ascend910B4]
    timing: # the rate of HBM is fitted
      {mhz: 1650, hbm_gbps: 772, l2_gbps: 3100, l2_mib: 96, gm_to_ub_gbps: 209.67,
       ub_to_gm_gbps: 189.78, gm_to_l1_gbps: 238.37, l0c_to_gm_gbps: 204.76, l1_to_l0_gbps: 253.56,
       on_chip_gbps: 204.76}
  - cube_cores: 20
    vector_cores: 40
    names: [Ascend910B4_1]
    timing: # the 910B4's cores, with the 910B3's HBM, and the L2 that its driver reports
      {mhz: 1650, l2_mib: 168, gm_to_ub_gbps: 209.67, ub_to_gm_gbps: 189.78, gm_to_l1_gbps: 238.37,
       l0c_to_gm_gbps: 204.76, l1_to_l0_gbps: 253.56, on_chip_gbps: 204.76}
