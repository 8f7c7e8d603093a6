import triton
import triton.language as tl
from triton.language.extra.cuda import libdevice


@triton.jit
def libdevice_common(x_ptr, y_ptr, out_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x, y = tl.load(x_ptr + i), tl.load(y_ptr + i)
    out = out_ptr + i
    tl.store(out, libdevice.tanh(x))
    tl.store(out + N, libdevice.pow(y, x))
    tl.store(out + 2 * N, libdevice.pow(x, i % 5 - 2))
    tl.store(out + 3 * N, libdevice.log1p(y))
    tl.store(out + 4 * N, libdevice.expm1(x))
    tl.store(out + 5 * N, libdevice.atan2(x, y))
    tl.store(out + 6 * N, libdevice.round(x * 2))
    tl.store(out + 7 * N, libdevice.llrint(x * 2))
    tl.store(out + 8 * N, libdevice.isnan(libdevice.sqrt(x)))
    tl.store(out + 9 * N, libdevice.popc(i) + libdevice.clz(i) * 10)
    tl.store(out + 10 * N, libdevice.fmod(x, y))
    tl.store(out + 11 * N, libdevice.erfinv(tl.load(y_ptr) / 64))
