/* Writes a program's trace, if the launch wants one. */
#pragma once

#include "exec/machine/views.h"

enum {
    TRACED_ALIGNMENT = 512 /* the chip's allocator gives no more */
};

/* Hands the records over. Returns false, with machine->stop set, if that ends the launch. */
bool trace_flush(struct machine *machine);

static inline bool trace_append(struct machine *machine, struct trace_record record)
{
    struct trace *trace = machine->trace;

    trace->records[trace->count++] = record;
    return trace->count < TRACE_CAPACITY || trace_flush(machine);
}

/* `owner` is that of the first lane. Returns false as trace_flush() does. */
bool trace_access(struct machine *machine, const struct instruction *instruction,
                  const struct index_view *address, const struct mask_view *mask, size_t size,
                  int32_t owner);
