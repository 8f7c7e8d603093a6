/* Writes a program's trace, if the launch wants one. */
#pragma once

#include "exec/machine/runs.h"

enum {
    TRACED_ALIGNMENT = 512, /* the chip's allocator gives no more */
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
                                      .span = high - low,
                                      .first = {machine->journal.program, machine->moved},
                                      .again = {NO_VISIT, 0}});
    machine->moved += bytes;
    return trace_append(machine, record);
}

/* An access as the chip would make it, but for where it starts. */
struct transfer {
    struct trace_record record; /* without its alignment */
    uint64_t bytes;
    uint64_t start, before, after; /* its first lane's offset, and its reach on each side of that */
    uint64_t strides;              /* between its runs, ORed together */
    uint64_t pair_size;            /* or 0, unless elements move in pairs */
    bool is_scattered;
};

/* The mask is not empty, and the trace has the access's site. */
struct transfer describe_transfer(const struct trace *trace, const struct instruction *access,
                                  const struct index_view *address, const struct mask_view *mask,
                                  const struct allocation *allocation);

/* Of a transfer that is the same, but `shift` bytes further on. */
static inline uint64_t transfer_start(const struct transfer *transfer, uint64_t shift)
{
    return (transfer->start + shift) & (transfer->pair_size ? -transfer->pair_size : UINT64_MAX);
}

static inline unsigned transfer_alignment(const struct transfer *transfer, uint64_t start)
{
    return (unsigned)__builtin_ctzll(start | transfer->strides | TRACED_ALIGNMENT);
}

/* Scattered lanes may be anywhere in their allocation. */
static inline struct extent transfer_extent(const struct transfer *transfer,
                                            const struct allocation *allocation, uint64_t start)
{
    if (transfer->is_scattered || start > allocation->size || transfer->before > start)
        return (struct extent){allocation->address, allocation->address + allocation->size};
    return (struct extent){allocation->address + start - transfer->before,
                           allocation->address + MIN_OF(start + transfer->after, allocation->size)};
}

/* These return false as trace_flush() does. `owner` is that of the first lane. */
bool trace_runs(struct machine *machine, const struct instruction *instruction,
                const struct runs *address, const struct mask_view *mask, int32_t owner);
bool trace_access(struct machine *machine, const struct instruction *instruction,
                  const struct index_view *address, const struct mask_view *mask, int32_t owner);
