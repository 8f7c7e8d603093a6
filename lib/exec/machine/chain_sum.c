#include "exec/machine/chain_sum.h"

static struct line_shape shape_of_sum(const struct instruction *instruction)
{
    const uint32_t *extent = instruction->domain.extent;

    return (struct line_shape){extent[0], extent[1], extent[2]};
}

static stage_function *find_column_sum(const struct pipeline_kernels *pipeline, size_t width)
{
    for (size_t i = 0; i < COUNT_OF(pipeline->column_sums); i++) {
        if (i ? width == pipeline->block_lanes >> i : width % pipeline->block_lanes == 0)
            return pipeline->column_sums[i];
    }
    return NULL;
}

struct chain_sum plan_sum(const struct kernels *kernels, const struct instruction *instruction,
                          size_t lanes)
{
    const struct pipeline_kernels *pipeline = kernels->pipeline;
    const struct chain_sum none = {0};

    if (instruction->code->kind != CODE_REDUCE || instruction->code->opcode != OP_ADDF ||
        instruction->result.dtype != DTYPE_F32 || shape_count(&instruction->domain) != lanes)
        return none;

    const struct line_shape shape = shape_of_sum(instruction);
    const size_t period = shape.length * shape.inner;
    if (period % pipeline->block_lanes)
        return none;
    if (shape.inner > 1) {
        stage_function *stage = find_column_sum(pipeline, shape.inner);

        return stage && instruction->count <= MAX_SUM_TOTALS
                   ? (struct chain_sum){instruction, stage, shape.inner, period}
                   : none;
    }
    if (period % LINE_PARTIALS || period == LINE_PARTIALS ||
        shape.outer * FEW_LINE_PARTIALS + LINE_PARTIALS > MAX_SUM_TOTALS)
        return none;
    return (struct chain_sum){instruction, pipeline->line_sum, LINE_PARTIALS, period};
}

void finish_sum(const struct machine *machine, const struct chain_sum *sum, const float *totals)
{
    const struct line_row *kernels = sum->instruction->plan;
    const struct line_shape shape = shape_of_sum(sum->instruction);
    void *result = bytes_of(machine, &sum->instruction->result);

    if (shape.inner > 1)
        memcpy(result, totals, result_size(sum->instruction));
    else
        kernels->reduce(result, totals, (struct line_shape){shape.outer, FEW_LINE_PARTIALS, 1});
}
