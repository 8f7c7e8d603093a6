"""The extensions' enumerations. Values are the spellings in the IR, where those differ."""

from enum import Enum, auto


class ascend_address_space(Enum):
    UB = "ub"
    L1 = "cbuf"
    L0A = "ca"
    L0B = "cb"
    L0C = "cc"


class PIPE(Enum):
    PIPE_S = auto()
    PIPE_V = auto()
    PIPE_M = auto()
    PIPE_MTE1 = auto()
    PIPE_MTE2 = auto()
    PIPE_MTE3 = auto()
    PIPE_ALL = auto()
    PIPE_FIX = auto()


class FixpipeDMAMode(Enum):
    NZ2DN = "nz2dn"
    NZ2ND = "nz2nd"
    NZ2NZ = "nz2nz"


class FixpipeDualDstMode(Enum):
    NO_DUAL = auto()
    COLUMN_SPLIT = auto()
    ROW_SPLIT = auto()


class FixpipePreQuantMode(Enum):
    NO_QUANT = auto()
    F322BF16 = auto()
    F322F16 = auto()
    S322I8 = auto()


class FixpipePreReluMode(Enum):
    NO_RELU = auto()
    NORMAL_RELU = auto()
    LEAKY_RELU = auto()
    P_RELU = auto()


SYNC_IN_VF = Enum(
    "SYNC_IN_VF",
    "VV_ALL VST_VLD VLD_VST VST_VST VS_ALL VST_LD VLD_ST VST_ST SV_ALL ST_VLD LD_VST ST_VST",
)

# Only the declarations of custom ops use these.
CORE = Enum("CORE", "VECTOR CUBE CUBE_OR_VECTOR CUBE_AND_VECTOR")
MODE = Enum("MODE", "SIMD SIMT MIX")
IteratorType = Enum(
    "IteratorType",
    "Parallel Broadcast Transpose Reduction Interleave Deinterleave Inverse Pad Concat Gather "
    "Cumulative Opaque",
)
