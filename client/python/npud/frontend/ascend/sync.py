"""Flags and barriers between cores, and which vector core is running."""

from collections.abc import Callable
from typing import Any

from triton.language import core

from npud.frontend.ascend.enums import PIPE, SYNC_IN_VF
from npud.frontend.ir import attributes, types
from npud.frontend.language.builtin import builtin

_FLAG_COUNT = 16
_VECTOR_CORES_PER_CUBE_CORE = 2

# For each sender: the pipe that sets the flag and the one that waits, unless the kernel says.
_DEFAULT_PIPES = {
    "cube": (PIPE.PIPE_FIX, PIPE.PIPE_MTE2),
    "vector": (PIPE.PIPE_MTE3, PIPE.PIPE_MTE2),
}

# For each kind of barrier: the attributes that name the pipes which it drains.
_BARRIER_PIPES = {
    "all_cube": ["tcube_pipe"],
    "all_vector": ["tvector_pipe"],
    "all_sub_vector": ["tvector_pipe"],
    "all": ["tcube_pipe", "tvector_pipe"],
}


def _pipe(pipe: PIPE | None) -> str:
    if not isinstance(pipe, PIPE):
        raise TypeError("sender_pipe and receiver_pipe must be instances of PIPE enum")
    return f"#hivm.pipe<{pipe.name}>"


def _check_flag(event_id: object) -> None:
    if not isinstance(event_id, int) or not 0 <= event_id < _FLAG_COUNT:
        raise ValueError(f"event_id: {event_id} should be 0 ~ {_FLAG_COUNT - 1}")


def _flag_function(name: str, runs_on_sender: bool) -> Callable[..., None]:
    def function(
        sender: str,
        receiver: str,
        event_id: Any,
        sender_pipe: PIPE | None = None,
        receiver_pipe: PIPE | None = None,
        _semantic: Any = None,
    ) -> None:
        if {sender, receiver} != {"cube", "vector"}:
            raise ValueError(
                f"Unexpected pair: {sender} -> {receiver}, "
                "only supports cube -> vector or vector -> cube"
            )
        if not isinstance(event_id, core.tensor):
            _check_flag(event_id)
        if sender_pipe is None and receiver_pipe is None:
            sender_pipe, receiver_pipe = _DEFAULT_PIPES[sender]
        _semantic.builder.emit(
            f"hivm.hir.{name}",
            [_semantic.make_scalar(event_id, core.int64).handle],
            tcore_type=f"#hivm.tcore_type<{(sender if runs_on_sender else receiver).upper()}>",
            tpipe=_pipe(sender_pipe),
            pipe=_pipe(receiver_pipe),
        )

    function.__name__ = name
    return builtin(function)


sync_block_set = _flag_function("sync_block_set", runs_on_sender=True)
sync_block_wait = _flag_function("sync_block_wait", runs_on_sender=False)


@builtin
def sync_block_all(mode: str, event_id: int, _semantic: Any = None) -> None:
    if mode not in _BARRIER_PIPES:
        raise ValueError(f"mode = {mode}, only supports {'/'.join(_BARRIER_PIPES)}")
    _check_flag(event_id)
    _semantic.builder.emit(
        "hivm.hir.sync_block",
        sync_block_mode=f"#hivm.sync_block_mode<{mode.upper()}>",
        flag_id=attributes.integer(event_id, types.INDEX),
        **dict.fromkeys(_BARRIER_PIPES[mode], _pipe(PIPE.PIPE_ALL)),
    )


@builtin
def debug_barrier(sync_mode: SYNC_IN_VF, _semantic: Any = None) -> None:
    builder = _semantic.builder
    builder.mark(builder.constant(0, types.I64), "SYNC_IN_VF", sync_mode.name)


@builtin
def sub_vec_id(_semantic: Any = None, _generator: Any = None) -> core.tensor:
    # The kernel now shares out the vector work itself, so the compiler must not.
    _generator.module.set_attr("hivm.disable_auto_tile_and_bind_subblock", attributes.UNIT)
    index = _semantic.builder.value("hivm.hir.get_sub_block_idx", [], types.I64)
    return core.tensor(index, core.int64)


@builtin
def sub_vec_num(_semantic: Any = None) -> core.constexpr:
    return core.constexpr(_VECTOR_CORES_PER_CUBE_CORE)
