# The latest whole runs of other projects' tests. docs/accuracy/suites.md sums them up.
#
# Each `command` is the arguments of `./dev python tests/suites/run.py`, whose first is a checkout.
# Install what a suite imports with `./dev python -m pip install`. Some tests draw unseeded inputs,
# so a count can move by a few. What is said of boards is inferred from the tests and their source.

set_up:
  npud: 2fa809c; 90a843f for test_core and the tutorials
  soc: Ascend910B3
  versions: Triton 3.6.0, PyTorch 2.11.0
  environment: OMP_NUM_THREADS=1, empty caches

pytest_ut:
  checkout: triton-lang/triton-ascend at a84b1eb52, which needs scipy, einops and psutil
  environment: NPUD_TOOLCHAIN=cann-9.0
  command: triton-ascend third_party/ascend/unittest/pytest_ut --preload triton --file-timeout 400
  counts: {passed: 1879, failed: 74, over_memory: 4, skipped: 83}
  failures:
    - cases: 37
      where: >-
        test_reduce_count_vector (10), test_for_ptr (9), three test_linearize_* (11),
        test_cannonicalize_tl_where (5), test_if_tensor, test_unlign_max_with_index
      cause: The kernel stores past its output, which a board lets pass.
    - cases: 31
      where: test_atomic_add, _and, _cas, _or and _xor
      cause: Each program stores its atomic's old values to the same elements, which is a race.
    - {cases: 1, where: test_permuted_boundary_check, cause: Its boundary check leaves out K.}
    - {cases: 3, where: "test_asm, test_asm_scalar", cause: Inline assembly is refused.}
    - {cases: 1, where: test_cdiv, cause: Its random divisors include 0 on most runs.}
    - {cases: 1, where: test_cyl_bessel_i0, cause: NumPy computes the reference in fp16.}
  left_out: the 19 files that call ast_to_ttir, read asm["ttadapter"] or import the fork's native code

generalization_cases:
  checkout: the same
  environment: NPUD_TOOLCHAIN=cann-8.5, since later front ends lack its sorts of any length
  command: >-
    triton-ascend third_party/ascend/unittest/generalization_cases --preload triton
    --sample 3000 --seed 0
  counts: {in_suite: 92493, passed: 2709, failed: 82, skipped: 209}
  failures:
    - {cases: 36, where: test_broadcast, cause: It stores the pair from tl.broadcast as one tensor.}
    - {cases: 31, where: test_general_split, cause: The file defines its kernel twice.}
    - cases: 4
      where: test_atomic_cas, test_logical_and_op, test_tan
      cause: The kernel writes past a tensor.
    - {cases: 1, where: test_atomic_and, cause: It has the same race as in pytest_ut.}
    - cases: 4
      where: test_matmul
      cause: It allows 10 times the error of the device's torch.mm, which here is the reference.
    - cases: 3
      where: test_associative_scan, test_lshift_op
      cause: It wants "unexpected type" where Triton and the fork say "invalid operands".
    - {cases: 1, where: test_general_sigmoid, cause: Its tolerance of 1e-3 is finer than bf16.}
    - {cases: 1, where: test_associative_scan, cause: It wants a reverse scan to be refused.}
    - {cases: 1, where: test_softmax_mindspore, cause: It needs MindSpore.}

test_core:
  checkout: the same
  environment: NPUD_PERMISSIVE=1 PYTEST_ADDOPTS="--device npu"
  command: triton-ascend python/test/unit/language/test_core.py --preload triton
  counts: {passed: 8618, failed: 159, skipped: 453}
  failures:
    - cases: 129
      where: test_chain_reduce (64), test_optimize_thread_locality (54) and seven more
      cause: They parse or read a GPU's stages of the IR.
    - {cases: 8, where: test_dot_max_num_imprecise_acc, cause: It casts NVIDIA's fp8e4b15.}
    - {cases: 6, where: test_full, cause: It asks PyTorch for types that it does not have.}
    - cases: 6
      where: test_atomic_unsupported_type, test_num_warps_pow2
      cause: They want a GPU's refusals.
    - cases: 4
      where: test_pointer_arguments, test_no_rematerialization_op, test_zero_strided_tensors
      cause: They use CUDA tensors or pinned memory.
    - {cases: 2, where: test_atomic_cas, cause: "Its lock does not acquire, so what it guards races."}
    - cases: 2
      where: test_sum_dtype, test_cumsum_dtype
      cause: They want bools to be widened, which the toolchain does not do.
    - {cases: 1, where: test_unroll_attr, cause: It searches the TTIR for an unrolled loop.}
    - {cases: 1, where: test_load_store_same_ptr, cause: It launches 65536 programs.}

liger_kernel:
  checkout: linkedin/Liger-Kernel at ead96b61, with Transformers 4.57.6 for the three RoPE files
  files: >-
    26 of test/transformers: one for each operator in ops/backends/_ascend, and
    test_multi_token_attention.py
  environment: NPUD_DEVICE_MEMORY_MIB=128, since the references of large cases are slow
  command: >-
    Liger-Kernel FILE... --python-path src --python-path . --preload liger_kernel.transformers
    -k "not dtensor"
  counts: {passed: 808, failed: 5, over_memory: 573, skipped: 100}
  failures:
    - cases: 5
      where: test_grpo_loss.py, with the loss luspo and a beta above 0
      cause: The backward kernel reads a value for each token from a tensor with one for each row.

tutorials:
  checkout: >-
    third_party/ascend/tutorials of the same triton-ascend, and tutorial of Ascend/triton-ascend-ops
    at 2f384e9
  command: CHECKOUT FOLDER --scripts --case-timeout 200, with matplotlib and pandas installed
  counts:
    triton_ascend: {passed: 11, failed: 2, over_memory: 2}
    triton_ascend_ops: {passed: 9, failed: 6}
  failures:
    - cases: 1
      where: 11-rab_time.py
      cause: It overflows UB, as it does in all three real back ends behind triton-ascend 3.2.0.
    - {cases: 1, where: 15-cat-helper-func.py, cause: It imports test_common from another folder.}
    - cases: 3
      where: 003-ub_overflow.py, 004-discrete_memory_access.py, 006-tiling.py
      cause: They import ..utils, which the repository lacks.
    - cases: 2
      where: 005-load_order.py, 002-extract_slice.py
      cause: Several programs store other values to the same elements.
    - cases: 1
      where: 006-padded_gather_scatter.py
      cause: The last program takes an element from outside a tile, and uses it as an index.
