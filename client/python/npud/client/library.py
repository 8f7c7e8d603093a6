"""Finds libnpuclient and declares its functions, which npuclient.h describes."""

import ctypes
import functools
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from npud import settings

_PACKAGE = Path(__file__).resolve().parent.parent
_LIBRARY_PLACES = (
    _PACKAGE / "_native/lib/libnpuclient.so.0",
    _PACKAGE / "../../../build/release/client/.libs/libnpuclient.so.0",  # an editable install
)
# Seen from the library's folder: installed, then in a build tree.
_PROGRAM_FOLDERS = ("../bin", "../../server", "../npuctl")

_status = c_int
_handle = c_void_p
_out = ctypes.POINTER(c_void_p)
StopCheck = ctypes.CFUNCTYPE(c_bool, c_void_p)

# Each function's result, then its parameters.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "npu_version": (c_char_p,),
    "npu_status_name": (c_char_p, _status),
    "npu_error_message": (c_char_p,),
    "npu_error_source": (c_char_p,),
    "npu_connect": (_status, c_char_p, _out),
    "npu_device_count": (c_uint, _handle),
    "npu_device_id": (c_int, _handle, c_uint),
    "npu_device_soc": (c_char_p, _handle, c_uint),
    "npu_device_memory": (c_uint64, _handle, c_uint),
    "npu_alloc": (_status, _handle, c_uint, c_size_t, _out),
    "npu_free": (_status, _handle, c_void_p),
    "npu_shrink": (_status, _handle, c_void_p, c_size_t),
    "npu_chip_fetch": (_status, _handle, c_char_p, _out),
    "npu_chip_free": (None, _handle),
    "npu_chip_name": (c_char_p, _handle),
    "npu_chip_cube_cores": (c_uint, _handle),
    "npu_chip_vector_cores": (c_uint, _handle),
    "npu_chip_l2_bytes": (c_uint64, _handle),
    "npu_chip_mhz": (ctypes.c_double, _handle),
    "npu_chip_hbm_gbps": (ctypes.c_double, _handle),
    "npu_chip_capacity": (c_uint64, _handle, c_int),
    "npu_check": (_status, _handle, c_char_p, c_size_t, c_char_p, c_char_p, c_void_p, _out),
    "npu_kernel_free": (None, _handle),
    "npu_kernel_name": (c_char_p, _handle),
    "npu_kernel_soc": (c_char_p, _handle),
    "npu_kernel_toolchain": (c_char_p, _handle),
    "npu_kernel_core_type": (c_char_p, _handle),
    "npu_kernel_time_error": (c_char_p, _handle),
    "npu_kernel_cache_hit": (c_bool, _handle),
    "npu_kernel_needed": (c_uint64, _handle, c_int),
    "npu_kernel_capacity": (c_uint64, _handle, c_int),
    "npu_kernel_memory_report": (c_char_p, _handle),
    "npu_kernel_buffer_list": (c_char_p, _handle),
    "npu_kernel_plan": (c_char_p, _handle),
    "npu_option_name": (c_char_p, c_size_t),
    "npu_option_type": (c_char_p, c_size_t),
    "npu_option_default": (c_char_p, c_size_t, c_bool),
    "npu_option_variable": (c_char_p, c_size_t),
    "npu_table_fetch": (_status, _handle, c_char_p, _out),
    "npu_table_free": (None, _handle),
    "npu_table_row_count": (c_size_t, _handle),
    "npu_table_column_count": (c_size_t, _handle),
    "npu_table_column_name": (c_char_p, _handle, c_size_t),
    "npu_table_column_is_number": (c_bool, _handle, c_size_t),
    "npu_table_value": (c_char_p, _handle, c_size_t, c_char_p),
    "npu_rules_check": (_status, c_char_p),
    "npu_rules_have": (c_bool, c_char_p, c_char_p),
    "npu_kernel_finding_count": (c_size_t, _handle),
    "npu_kernel_finding_rule": (c_char_p, _handle, c_size_t),
    "npu_kernel_finding_source": (c_char_p, _handle, c_size_t),
    "npu_kernel_finding_kind": (c_int, _handle, c_size_t),
    "npu_kernel_finding_message": (c_char_p, _handle, c_size_t),
    "npu_kernel_param_count": (c_size_t, _handle),
    "npu_kernel_param_name": (c_char_p, _handle, c_size_t),
    "npu_kernel_param_type": (c_char_p, _handle, c_size_t),
    "npu_kernel_param_is_pointer": (c_bool, _handle, c_size_t),
    "npu_launch_create": (_status, _handle, _out),
    "npu_launch_free": (None, _handle),
    "npu_launch_set_device": (None, _handle, c_uint),
    "npu_launch_set_strict": (None, _handle, c_bool),
    "npu_launch_set_retry": (None, _handle, c_bool),
    "npu_launch_set_timeout": (None, _handle, c_uint64),
    "npu_is_waiting_for_device": (c_bool, _handle),
    "npu_launch_set_stop_check": (None, _handle, StopCheck, c_void_p),
    "npu_launch_set_cold_l2": (None, _handle, c_bool),
    "npu_launch_set_keep_l2": (None, _handle, c_bool),
    "npu_launch_set_profiling": (None, _handle, c_int),
    "npu_profile_create": (_status, _out),
    "npu_profile_free": (None, _handle),
    "npu_profile_add": (_status, _handle, _handle, ctypes.c_int64),
    "npu_profile_add_estimate": (_status, _handle, c_void_p, ctypes.c_int64),
    "npu_profile_write": (_status, _handle, c_char_p),
    "npu_trace_create": (_status, _handle, _out),
    "npu_trace_free": (None, _handle),
    "npu_launch_set_trace": (None, _handle, _handle),
    "npu_trace_set_stop_check": (None, _handle, StopCheck, c_void_p),
    "npu_trace_run_count": (c_size_t, _handle),
    "npu_trace_set_probed_ir": (_status, _handle, c_size_t, c_char_p, c_size_t),
    "npu_trace_event": (c_void_p, _handle, c_size_t),
    "npu_trace_find_writes": (_status, _handle, c_void_p, c_size_t),
    "npu_trace_find_nonfinite": (_status, _handle),
    "npu_trace_find_values": (_status, _handle, c_size_t, c_char_p, c_void_p),
    "npu_trace_find_breakpoints": (_status, _handle, c_size_t, c_void_p),
    "npu_trace_map_writers": (_status, _handle, c_void_p, c_size_t, c_size_t, c_void_p),
    "npu_trace_explain": (_status, _handle, c_void_p, c_char_p, c_void_p),
    "npu_launch_device_us": (ctypes.c_double, _handle),
    "npu_launch_imbalance": (ctypes.c_double, _handle),
    "npu_launch_touched_bytes": (c_uint64, _handle),
    "npu_launch_narrow_stream_use": (c_bool, _handle, c_size_t, c_void_p),
    "npu_launch_add_absent": (_status, _handle, c_void_p, c_uint64),
    "npu_launch_describe_tensor": (_status, _handle, c_size_t, c_void_p),
    "npu_launch_attempt_count": (c_size_t, _handle),
    "npu_launch_attempt_options": (c_char_p, _handle, c_size_t),
    "npu_launch_attempt_status": (_status, _handle, c_size_t),
    "npu_launch_has_report": (c_bool, _handle),
    "npu_launch_run": (_status, _handle, c_char_p, c_char_p, c_size_t),
    "npu_launch_output": (c_char_p, _handle),
    "npu_launch_finding_count": (c_size_t, _handle),
    "npu_launch_finding_rule": (c_char_p, _handle, c_size_t),
    "npu_launch_finding_source": (c_char_p, _handle, c_size_t),
    "npu_launch_finding_kind": (c_int, _handle, c_size_t),
    "npu_launch_set_advice": (None, _handle, c_int),
    "npu_launch_finding_message": (c_char_p, _handle, c_size_t),
}


def library_path() -> Path:
    if named := settings.LIBRARY.text():
        return Path(named).resolve()
    for place in _LIBRARY_PLACES:
        if place.exists():
            return place.resolve()
    raise RuntimeError(
        "npud cannot find libnpuclient: install it with `pip install .`, or build with `./dev run`"
    )


def program_path(name: str) -> Path:
    """The npud or npuctl that was built with the library."""
    for folder in _PROGRAM_FOLDERS:
        path = library_path().parent / folder / name
        if path.is_file():
            return path.resolve()
    raise RuntimeError(f"{name} is not installed beside {library_path()}")


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(library_path()))
    for name, (result, *parameters) in _PROTOTYPES.items():
        if (function := getattr(loaded, name, None)) is None:
            raise RuntimeError(f"{library_path()} lacks {name}: it is of another version of npud")
        function.restype, function.argtypes = result, parameters
    return loaded


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def version() -> str:
    return decode(library().npu_version())
