# The 310B family.
# Figures are from NPUTargetSpec.td in Ascend/AscendNPU-IR. Memories are per core.

architecture: dav-m300
ub_kib: 256
l1_kib: 1024
l0c_kib: 128

timing: {mhz: 1224, hbm_gbps: 51.2, l2_mib: 0} # from third parties, who give no L2

socs:
  - cube_cores: 1
    vector_cores: 1
    names:
      [Ascend310B1, Ascend310B2, Ascend310B3, Ascend310B4]
