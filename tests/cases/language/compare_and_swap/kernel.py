import triton
import triton.language as tl


@triton.jit
def compare_and_swap(cell_ptr, guess_ptr, new_ptr, old_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    old = tl.atomic_cas(cell_ptr + i, tl.load(guess_ptr + i), tl.load(new_ptr + i))
    tl.store(old_ptr + i, old)
    guess, new = tl.load(guess_ptr + N), tl.load(new_ptr + N)
    tl.store(old_ptr + N, tl.atomic_cas(cell_ptr + N, guess, new, sem="acquire", scope="sys"))
    tl.atomic_cas(cell_ptr + N + 1, guess, new)
