/* The rule about UB that is lost to padding. */
#include <inttypes.h>

#include "advice/adviser.h"

enum {
    LEAST_INFLATION = 2,
    LEAST_PART_OF_UB = 16, /* padding of under a sixteenth of it is not what limits a tile */
};

static void print_shape(struct buffer *text, const struct shape *shape)
{
    for (unsigned axis = 0; axis < shape->rank; axis++)
        buffer_printf(text, "%s%" PRIu32, axis ? "x" : "", shape->extent[axis]);
}

static uint64_t padding_bytes(const struct plan_buffer *buffer)
{
    uint64_t used = shape_count(&buffer->shape), padded = shape_count(&buffer->padded_shape);

    if (buffer->space != MEMORY_UB || buffer->is_temporary || padded < LEAST_INFLATION * used)
        return 0;
    return buffer->copies * (buffer->size - buffer->size * used / padded);
}

/* Padding spreads from tile to tile, so only the worst of them is named. */
void advise_ub_padding(struct adviser *adviser)
{
    const struct schedule_header *header = &adviser->program->header;
    const struct plan *plan = adviser->plan;
    const struct plan_buffer *worst = NULL;
    struct buffer text = {0};

    if (2 * header->ub_needed <= header->ub_capacity)
        return; /* the tiles can double as they are, so the padding takes room from nothing */
    for (size_t i = 0; i < plan->buffers.count; i++) {
        if (!worst || padding_bytes(plan->buffers.items[i]) > padding_bytes(worst))
            worst = plan->buffers.items[i];
    }
    if (!worst || padding_bytes(worst) < header->ub_capacity / LEAST_PART_OF_UB)
        return;
    buffer_puts(&text, "a tile of ");
    print_shape(&text, &worst->shape);
    buffer_printf(&text, " %s is padded to ", dtype_name(worst->dtype));
    print_shape(&text, &worst->padded_shape);
    buffer_printf(&text,
                  ", which wastes %" PRIu64 " bytes of UB; make its last axis contiguous and a "
                  "multiple of 32 bytes, by flattening the tile or by putting a longer axis last",
                  padding_bytes(worst));
    advise_at(adviser, worst->origin.file, worst->origin.line, buffer_text(&text));
    buffer_release(&text);
}
