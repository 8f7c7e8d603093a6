# The A2 family.
# Figures are from NPUTargetSpec.td in Ascend/AscendNPU-IR. Memories are per core.

architecture: dav-c220
ub_kib: 192
l1_kib: 512
l0c_kib: 128

socs:
  - cube_cores: 24
    vector_cores: 48
    names:
      [Ascend910B1, Ascend910B2, Ascend910B2C]
  - cube_cores: 20
    vector_cores: 40
    names:
      [Ascend910B3, Ascend910B4, Ascend910B4_1]
