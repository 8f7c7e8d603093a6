"""The namespace that scripts import as `al`."""

from npud.frontend.ascend import semantic
from npud.frontend.ascend.custom_ops import custom, custom_semantic, int64, register_custom_op
from npud.frontend.ascend.enums import (
    CORE,
    MODE,
    PIPE,
    SYNC_IN_VF,
    FixpipeDMAMode,
    FixpipeDualDstMode,
    FixpipePreQuantMode,
    FixpipePreReluMode,
    IteratorType,
    ascend_address_space,
)
from npud.frontend.ascend.hints import compile_hint, multibuffer
from npud.frontend.ascend.indexing import (
    gather_out_to_ub,
    index_put,
    index_select_simd,
    scatter_ub_to_out,
)
from npud.frontend.ascend.libdevice import finitef, isfinited
from npud.frontend.ascend.libdevice import math_atan2 as atan2
from npud.frontend.ascend.scopes import parallel, scope
from npud.frontend.ascend.sync import (
    debug_barrier,
    sub_vec_id,
    sub_vec_num,
    sync_block_all,
    sync_block_set,
    sync_block_wait,
)
from npud.frontend.ascend.tiles import extract_slice, flip, get_element, insert_slice, sort
from npud.frontend.ascend.transfers import copy, copy_from_ub_to_l1, fixpipe
from npud.frontend.language.builtin import builtin, is_builtin
from npud.frontend.language.casts import cast

__all__ = [
    "CORE",
    "MODE",
    "PIPE",
    "SYNC_IN_VF",
    "FixpipeDMAMode",
    "FixpipeDualDstMode",
    "FixpipePreQuantMode",
    "FixpipePreReluMode",
    "IteratorType",
    "ascend_address_space",
    "atan2",
    "builtin",
    "cast",
    "compile_hint",
    "copy",
    "copy_from_ub_to_l1",
    "custom",
    "custom_semantic",
    "debug_barrier",
    "extract_slice",
    "finitef",
    "fixpipe",
    "flip",
    "gather_out_to_ub",
    "get_element",
    "index_put",
    "index_select_simd",
    "insert_slice",
    "int64",
    "is_builtin",
    "isfinited",
    "multibuffer",
    "parallel",
    "register_custom_op",
    "scatter_ub_to_out",
    "scope",
    "semantic",
    "sort",
    "sub_vec_id",
    "sub_vec_num",
    "sync_block_all",
    "sync_block_set",
    "sync_block_wait",
]
