"""Builds a kernel's IR without compiling or launching it."""

from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend

NPU = GPUTarget("npu", "Ascend910B3", 0)
NPU_950 = GPUTarget("npu", "Ascend910_9589", 0)
CUDA = GPUTarget("cuda", 90, 32)


def new_context():
    context = ir.context()
    ir.load_dialects(context)
    return context


def build(kernel, signature, constants=None, target=NPU, **options):
    backend, context = make_backend(target), new_context()
    backend.load_dialects(context)
    parsed = backend.parse_options(options)
    codegen_fns = {"min_dot_size": lambda left, right: (1, 1, 1)}
    source = ASTSource(kernel, signature, constants)
    return str(source.make_ir(target, parsed, codegen_fns, backend.get_module_map(), context))
