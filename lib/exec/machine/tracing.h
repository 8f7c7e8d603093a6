/* Writes a program's trace, if the launch wants one. */
#pragma once

#include "exec/machine/views.h"

enum {
    TRACED_ALIGNMENT = 512 /* the chip's allocator gives no more */
};

/* Hands the records over. Returns false, with machine->stop set, if that ends the launch. */
bool trace_flush(struct machine *machine, bool has_ended);

ALWAYS_INLINE bool trace_append(struct machine *machine, struct trace_record record)
{
    struct trace *trace = machine->trace;

    if (trace->count == TRACE_CAPACITY && !trace_flush(machine, false))
        return false;
    trace->records[trace->count++] = record;
    return true;
}

/* Adds the record of an access that moves `bytes` between these addresses. */
ALWAYS_INLINE bool trace_transfer(struct machine *machine, struct trace_record record,
                                  uint64_t bytes, uint64_t low, uint64_t high)
{
    footprint_add(&machine->trace->footprints[record.id],
                  &(struct footprint){.bytes = bytes,
                                      .low = low,
                                      .high = high,
                                      .first = {machine->journal.program, machine->moved},
                                      .again = {NO_VISIT, 0}});
    machine->moved += bytes;
    return trace_append(machine, record);
}

/* `owner` is that of the first lane. Returns false as trace_flush() does. */
bool trace_access(struct machine *machine, const struct instruction *instruction,
                  const struct index_view *address, const struct mask_view *mask, size_t size,
                  int32_t owner);
