"""Operators whose CPU kernels treat 16-bit floats and integers unlike an accelerator's."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

_Kernel = Callable[..., Any]
_NARROW_FLOATS = (torch.float16, torch.bfloat16)


def _widen(value: Any) -> Any:
    is_narrow = isinstance(value, torch.Tensor) and value.dtype in _NARROW_FLOATS
    return value.float() if is_narrow else value


def in_float32(kernel: _Kernel) -> _Kernel:
    """Narrows the first result. The rest are statistics, or gradients that autograd casts."""

    def run(first: torch.Tensor, *args: Any) -> Any:
        if first.dtype not in _NARROW_FLOATS:
            return kernel(first, *args)
        results = kernel(first.float(), *map(_widen, args))
        if isinstance(results, torch.Tensor):
            return results.to(first.dtype)
        main, *rest = results
        return (None if main is None else main.to(first.dtype), *rest)

    return run


def call_in_float32(
    operator: _Kernel, args: Sequence[Any], kwargs: dict[str, Any], written: Sequence[torch.Tensor]
) -> Any:
    """For CPU tensors, so that the wide copies take none of the device's memory."""
    given = [each for each in (*args, *kwargs.values()) if isinstance(each, torch.Tensor)]
    dtype = given[0].dtype
    is_narrow = dtype in _NARROW_FLOATS and all(each.dtype == dtype for each in given)
    if not is_narrow or any(isinstance(each, torch.dtype) for each in args):
        return operator(*args, **kwargs)

    wide = {id(each): each.float() for each in given}
    results = operator(
        *(wide.get(id(each), each) for each in args),
        **{name: wide.get(id(each), each) for name, each in kwargs.items()},
    )
    outputs = {id(wide[id(each)]): each for each in written}

    def narrow(result: torch.Tensor | None) -> torch.Tensor | None:
        if result is None:
            return None
        if (output := outputs.get(id(result))) is None:
            return result.to(dtype)
        return (output if output.shape == result.shape else output.resize_(result.shape)).copy_(
            result
        )

    return tuple(map(narrow, results)) if isinstance(results, tuple) else narrow(results)


def drawing_integers(kernel: _Kernel) -> _Kernel:
    def run(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        if tensor.is_floating_point() or tensor.is_complex():
            return kernel(tensor, *args, **kwargs)
        return tensor.copy_(kernel(torch.empty_like(tensor, dtype=torch.float32), *args, **kwargs))

    return run


def counting_integers(kernel: _Kernel) -> _Kernel:
    def run(tensor: torch.Tensor, *args: Any) -> Any:
        if tensor.is_floating_point():
            return kernel(tensor, *args)
        return kernel(tensor.double(), *args).to(tensor.dtype)

    return run


def _is_bool(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.dtype == torch.bool


def bools_as_bytes(kernel: _Kernel) -> _Kernel:
    def run(*args: Any, **kwargs: Any) -> Any:
        if not all(map(_is_bool, args)) or kwargs.get("rounding_mode", "floor") is None:
            return kernel(*args, **kwargs)
        operands = [each.to(torch.uint8) for each in args]
        if (out := kwargs.get("out")) is None:
            return kernel(*operands, **kwargs).bool()
        result = kernel(*operands, **kwargs | {"out": operands[0].new_empty(0)})
        return out.resize_(result.shape).copy_(result)

    return run


def drawing_bools(kernel: _Kernel) -> _Kernel:
    def run(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        if not _is_bool(tensor):
            return kernel(tensor, *args, **kwargs)
        return tensor.copy_(kernel(torch.empty_like(tensor, dtype=torch.int64), *args, **kwargs))

    return run


def wrapping_integers(kernel: _Kernel) -> _Kernel:
    def run(tensor: torch.Tensor, value: Any) -> Any:
        try:
            return kernel(tensor, value)
        except RuntimeError as error:
            if tensor.is_floating_point() or "without overflow" not in str(error):
                raise
        return tensor.copy_(torch.tensor(value, device="cpu"))

    return run


# These, with all their overloads, go through call_in_float32.
IN_FLOAT32_ON_HOST = {
    # Most CPUs multiply 16-bit matrices some 30 times slower than 32-bit ones.
    *("addbmm", "addmm", "addmv", "baddbmm", "bmm", "mm", "convolution", "convolution_backward"),
    "rsqrt",  # the CPU rounds twice in a tensor's last few elements
}

# Each operator, and what wraps its kernel.
ADAPTERS: dict[str, Callable[[_Kernel], _Kernel]] = {
    # The CPU rounds their intermediate sums to 16 bits, which makes it a poor reference.
    "_log_softmax": in_float32,
    "embedding_dense_backward": in_float32,
    "native_layer_norm": in_float32,
    "native_layer_norm_backward": in_float32,
    # A board takes integers, where the CPU refuses.
    "histc": counting_integers,
    "normal_": drawing_integers,
    "uniform_": drawing_integers,
    "fill_.Scalar": wrapping_integers,
    # And bools.
    "abs.out": bools_as_bytes,
    "div.Tensor_mode": bools_as_bytes,
    "div.out_mode": bools_as_bytes,
    "floor_divide": bools_as_bytes,
    "sub.Tensor": bools_as_bytes,
    "random_.from": drawing_bools,
}
