# The A3 family.
# Figures are from NPUTargetSpec.td in Ascend/AscendNPU-IR. Memories are per core.

architecture: dav-c220
ub_kib: 192
l1_kib: 512
l0c_kib: 128

socs:
  - cube_cores: 20
    vector_cores: 40
    names:
      [Ascend910_9362, Ascend910_9363, Ascend910_9372]
  - cube_cores: 24
    vector_cores: 48
    names:
      [Ascend910_9381, Ascend910_9382, Ascend910_9391, Ascend910_9392]
