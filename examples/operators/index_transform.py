"""Index transform: from tokens' positions to their slots in a paged cache; -1 stays -1."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def slots_kernel(
    position_ptr,
    table_ptr,
    slot_ptr,
    count,
    pages,
    PAGE_BITS: tl.constexpr,
    PAGES: tl.constexpr,
    BLOCK: tl.constexpr,
):
    # The whole table comes into UB in one transfer, since a gather from memory is a scalar loop.
    page = tl.arange(0, PAGES)
    table = tl.load(table_ptr + page, mask=page < pages).to(tl.float32)
    start, end = chip.my_share(count, 256)
    for first in range(start, end, BLOCK):
        at = first + tl.arange(0, BLOCK)
        position = tl.load(position_ptr + at, mask=at < end).to(tl.int32)
        frame = tl.gather(table, tl.maximum(position, 0) >> PAGE_BITS, 0).to(tl.int32)
        slot = (frame << PAGE_BITS) + (position & ((1 << PAGE_BITS) - 1))
        # An ordered compare is a vector op for floats only.
        tl.store(slot_ptr + at, tl.where(position.to(tl.float32) < 0, -1, slot), mask=at < end)


def slots(position: torch.Tensor, table: torch.Tensor, page_size: int) -> torch.Tensor:
    """`table` gives each page's frame, which is below 2**24 and so exact in f32."""
    if page_size.bit_count() != 1:
        raise ValueError("a page's size must be a power of two")
    position, table = position.contiguous(), table.contiguous()
    slot = torch.empty_like(position, dtype=torch.int32)
    pages = chip.padded(len(table), 256)
    # The load and the store, doubled; then five values of 32 bits. The table takes a share too.
    bytes_each = 2 * position.element_size() + 28
    block = (chip.ub_elements(bytes_each) - 8 * pages // bytes_each) // 256 * 256
    if block <= 0:
        raise ValueError(f"a table of {len(table)} pages does not fit in UB")
    slots_kernel[(chip.vector_cores(),)](
        position, table, slot, slot.numel(), len(table), page_size.bit_length() - 1, pages, block
    )
    return slot


def reference(position: torch.Tensor, table: torch.Tensor, page_size: int) -> torch.Tensor:
    known = position.long().clamp(min=0)
    slot = table.long()[known // page_size] * page_size + known % page_size
    return torch.where(position < 0, -1, slot).int()


if __name__ == "__main__":
    position, table = torch.randint(-1, 32768, (40 * 16384,)).int(), torch.randperm(256).int()
    got = slots(position.npu(), table.npu(), 128).cpu()
    torch.testing.assert_close(got, reference(position, table, 128))
    print("slots is right")
