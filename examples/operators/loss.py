"""Loss: cross entropy over a vocabulary of any size, with a running maximum and sum."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def cross_entropy_kernel(
    logits_ptr, target_ptr, loss_ptr, rows, classes, ROWS: tl.constexpr, WIDTH: tl.constexpr
):
    start, end = chip.my_share(rows, 1)
    for first in range(start, end, ROWS):
        row = first + tl.arange(0, ROWS)
        target = tl.load(target_ptr + row, mask=row < end)
        peak = tl.full((ROWS,), -3e38, tl.float32)  # finite, so that -inf less it is no NaN
        total = tl.zeros((ROWS,), tl.float32)
        chosen = tl.zeros((ROWS,), tl.float32)
        for left in range(0, classes, WIDTH):
            column = (left + tl.arange(0, WIDTH))[None, :]
            inside = (row[:, None] < end) & (column < classes)
            at = row[:, None] * classes + column
            x = tl.load(logits_ptr + at, mask=inside, other=-float("inf")).to(tl.float32)
            # Picking from the tile saves a gather. Equality of i32 is a vector op; order is not.
            chosen += tl.sum(tl.where(column == target[:, None], x, 0), axis=1)
            new_peak = tl.maximum(peak, tl.max(x, axis=1))
            total = total * tl.exp(peak - new_peak) + tl.sum(tl.exp(x - new_peak[:, None]), axis=1)
            peak = new_peak
        tl.store(loss_ptr + row, peak - chosen + tl.log(total), mask=row < end)


def cross_entropy(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """Each row's loss, in f32."""
    logits, target = logits.contiguous(), target.to(torch.int32).contiguous()
    rows, classes = logits.shape
    loss = logits.new_empty(rows, dtype=torch.float32)
    size = logits.element_size()
    # The load, doubled; then x, the columns, one result and a sum's scratch in 32 bits.
    bytes_each = 2 * size + 16
    widest = chip.ub_elements(bytes_each) // 8 // 256 * 256  # eight rows of f32 fill a block
    tile = chip.row_tile(min(classes, widest), size, bytes_each)
    cross_entropy_kernel[(chip.vector_cores(),)](logits, target, loss, rows, classes, *tile)
    return loss


def reference(logits: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(logits.float(), target.long(), reduction="none")


if __name__ == "__main__":
    logits, target = torch.randn(320, 15360).half(), torch.randint(15360, (320,))
    got = cross_entropy(logits.npu(), target.npu()).cpu()
    torch.testing.assert_close(got, reference(logits, target))
    print("cross_entropy is right")
