"""MoE: the gate, which gives each token its best experts and a softmax over their scores."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def gate_kernel(
    score_ptr,
    weight_ptr,
    expert_ptr,
    tokens,
    experts,
    TOP: tl.constexpr,
    TOKENS: tl.constexpr,
    WIDTH: tl.constexpr,
):
    expert = tl.arange(0, WIDTH)[None, :]
    start, end = chip.my_share(tokens, 8)
    for first in range(start, end, TOKENS):
        token = first + tl.arange(0, TOKENS)
        inside = (token[:, None] < end) & (expert < experts)
        at = token[:, None] * experts + expert
        score = tl.load(score_ptr + at, mask=inside, other=-float("inf")).to(tl.float32)
        peak = tl.max(score, axis=1)
        total = tl.zeros((TOKENS,), tl.float32)
        weights = ()  # type: tuple[tl.tensor, ...]
        for rank in tl.static_range(TOP):
            best, chosen = tl.max(score, axis=1, return_indices=True)
            score = tl.where(expert == chosen[:, None], -float("inf"), score)
            weights += (tl.exp(best - peak),)
            total += weights[rank]
            tl.store(expert_ptr + rank * tokens + token, chosen, mask=token < end)
        for rank in tl.static_range(TOP):
            tl.store(weight_ptr + rank * tokens + token, weights[rank] / total, mask=token < end)


def gate(score: torch.Tensor, top: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Weights and experts, as [top, tokens]: a short last axis would be padded in UB."""
    score = score.contiguous()
    tokens, experts = score.shape
    weight = score.new_empty(top, tokens, dtype=torch.float32)
    expert = score.new_empty(top, tokens, dtype=torch.int32)
    size = score.element_size()
    # The load, doubled; the scores before and after a pick, and the experts; each rank's results.
    bytes_each = 2 * size + 16 + triton.cdiv(20 * top, experts)
    rows, width = chip.row_tile(experts, size, bytes_each)
    gate_kernel[(chip.vector_cores(),)](
        score, weight, expert, tokens, experts, top, rows // 8 * 8 or rows, width
    )
    return weight, expert


def reference(score: torch.Tensor, top: int) -> tuple[torch.Tensor, torch.Tensor]:
    best, expert = score.float().T.sort(dim=0, descending=True, stable=True)
    return best[:top].softmax(0), expert[:top].int()


if __name__ == "__main__":
    score = torch.randn(40 * 448, 64).half()
    torch.testing.assert_close(gate(score.npu(), 2), reference(score, 2), check_device=False)
    print("gate is right")
