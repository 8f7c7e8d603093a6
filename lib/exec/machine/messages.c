/* Prints and asserts. A print has the layout of Triton's on a GPU, which scripts look for. */
#include <inttypes.h>

#include "exec/machine/views.h"

static int digits_in(uint32_t number)
{
    return number < 10 ? 1 : 1 + digits_in(number / 10);
}

static void append_lane(struct buffer *line, const struct shape *shape, const uint32_t *at)
{
    buffer_puts(line, "(");
    for (unsigned axis = 0; axis < shape->rank; axis++)
        buffer_printf(line, "%s%*u", axis ? ", " : "", digits_in(shape->extent[axis] - 1),
                      at[axis]);
    buffer_puts(line, ")");
}

static void append_value(struct buffer *line, enum dtype dtype, uint64_t bits, int64_t style)
{
    if (style == PRINT_HEX)
        buffer_printf(line, "0x%0*" PRIx64, (int)(2 * dtype_size(dtype)), bits);
    else if (dtype_is_float(dtype))
        buffer_printf(line, "%f", dtype_to_double(dtype, bits));
    else if (style == PRINT_SIGNED && dtype != DTYPE_I1)
        buffer_printf(line, "%" PRId64, dtype_to_signed(dtype, bits));
    else
        buffer_printf(line, "%" PRIu64, bits);
}

static const struct instruction *run_print(struct machine *machine,
                                           const struct instruction *instruction)
{
    const struct code_operand *operand = &instruction->operands[0];
    const struct shape shape = blob_domain(&machine->executable->blob, instruction->code);
    const char *elements = bytes_of(machine, operand);
    struct buffer *line = &machine->line;
    uint32_t at[MAX_RANK] = {0};

    for (bool more = true; more && !machine->journal.outcome->is_output_full;
         more = next_lane(&shape, shape_axes(&shape), at)) {
        buffer_clear(line);
        buffer_printf(line, "pid (%u, %u, %u)", program_id(machine, 0), program_id(machine, 1),
                      program_id(machine, 2));
        if (operand->storage) {
            buffer_puts(line, " idx ");
            append_lane(line, &shape, at);
        }
        buffer_puts(line, data_of(machine->executable, instruction->code->data));
        if (operand->storage) {
            size_t offset = position_along(&shape, operand->axes, at) * dtype_size(operand->dtype);
            append_value(line, operand->dtype, dtype_load(operand->dtype, elements + offset),
                         instruction->variant);
        }
        buffer_puts(line, "\n");
        if (line->failed)
            return machine_fault(machine, instruction, STATUS_REFUSED, "out of memory");
        journal_print(&machine->journal, line->data, line->size);
    }
    return instruction + 1;
}

static const struct instruction *run_assert(struct machine *machine,
                                            const struct instruction *instruction)
{
    const struct code_operand *operand = &instruction->operands[0];
    const uint8_t *holds = bytes_of(machine, operand);

    if (!memchr(holds, 0, shape_count_along(&instruction->domain, operand->axes)))
        return instruction + 1;

    const struct shape shape = blob_domain(&machine->executable->blob, instruction->code);
    const char *message = data_of(machine->executable, instruction->code->data);
    uint32_t at[MAX_RANK] = {0};
    while (holds[position_along(&shape, operand->axes, at)])
        next_lane(&shape, operand->axes, at);

    buffer_clear(&machine->line);
    FOR_EACH_AXIS(axis, shape_axes(&shape))
        buffer_printf(&machine->line, "%s%u", axis ? ", " : " at element [", at[axis]);
    return machine_fault(machine, instruction, STATUS_ASSERT_FAILED,
                         "program (%u, %u, %u) failed an assertion%s%s%s%s", program_id(machine, 0),
                         program_id(machine, 1), program_id(machine, 2),
                         buffer_text(&machine->line), shape.rank ? "]" : "", *message ? ": " : "",
                         message);
}

bool prepare_message(struct executable *executable, struct instruction *instruction)
{
    (void)executable;
    instruction->run = instruction->code->kind == CODE_PRINT ? run_print : run_assert;
    return true;
}
