/* `//` and `%` of an index: as runs where that works, and else lane by lane. */
#include "exec/checks/quotients.h"
#include "exec/machine/runs.h"

static bool divide_runs(struct machine *machine, const struct instruction *instruction,
                        int64_t divisor)
{
    const int64_t most = divides_in_f32(instruction)              ? MOST_EXACT_IN_F32
                         : instruction->result.dtype == DTYPE_I32 ? INT32_MAX
                                                                  : INT64_MAX / 2;
    struct runs runs;

    if (!runs_read(machine, instruction, &instruction->operands[0], &runs) ||
        !runs_divide(&runs, divisor, most, instruction->code->opcode == OP_REMSI))
        return false;
    runs_write(machine, instruction, &runs);
    return true;
}

/* The plan is the op's map kernel, for what does not come out as runs. */
static const struct instruction *run_divide(struct machine *machine,
                                            const struct instruction *instruction)
{
    map_kernel *const *divide = instruction->plan;
    const enum dtype dtype = instruction->result.dtype;
    const void *divisor = bytes_of(machine, &instruction->operands[1]);
    void *lanes = bytes_of(machine, &instruction->result);
    struct index_view view;

    if (divide_runs(machine, instruction, dtype_to_signed(dtype, dtype_load(dtype, divisor))))
        return instruction + 1;

    view_index(machine, &instruction->domain, &instruction->operands[0], &view);
    spread_index(machine, &view, &instruction->domain, dtype_size(dtype), lanes);
    check_division(machine, instruction,
                   divides_in_f32(instruction) && has_wide_dividend(lanes, instruction->count));
    (*divide)(lanes, lanes, divisor, lanes, instruction->count, 1U << 1);
    view.base = view.stride[0] = 0;
    view.lanes = (struct lane_row){lanes, 1, dtype == DTYPE_I32};
    view.lane_axes = AXIS(0);
    store_numbers(machine, instruction, &view);
    return instruction + 1;
}

bool prepare_divide(struct executable *executable, struct instruction *instruction)
{
    const enum dtype dtype = instruction->result.dtype;
    map_kernel **divide = arena_alloc(&executable->arena, sizeof *divide);

    if (divide)
        *divide = find_map_kernel(
            executable->kernels,
            &(struct lane_op){instruction->code->opcode, 0, {dtype, dtype}, dtype}, 2);
    instruction->plan = divide;
    instruction->run = run_divide;
    return divide && *divide;
}
