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
      {mhz: 1850, hbm_gbps: 1540, gm_to_ub_gbps: 220.06, ub_to_gm_gbps: 186.8,
       gm_to_l1_gbps: 264, l0c_to_gm_gbps: 209.32, l1_to_l0_gbps: 284.24, on_chip_gbps: 216.88}
  - cube_cores: 24
    vector_cores: 48
    names: [Ascend910B2, Ascend910B2C]
  - cube_cores: 20
    vector_cores: 40
    names: [Ascend910B3]
  - cube_cores: 20
    vector_cores: 40
    names: [Ascend910B4, Ascend910B4_1]
    timing: # the rates of HBM and L2 are fitted
      {mhz: 1650, hbm_gbps: 770, l2_gbps: 3750, l2_mib: 96, gm_to_ub_gbps: 195.27,
       ub_to_gm_gbps: 176.75, gm_to_l1_gbps: 222, l0c_to_gm_gbps: 190.7, l1_to_l0_gbps: 236.15,
       on_chip_gbps: 190.7}
