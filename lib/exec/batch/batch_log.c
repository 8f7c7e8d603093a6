/*
 * The accesses of a batch differ from program to program only in where they start. So each is
 * worked out once, and becomes each program's trace and log of overlaps when the batch has ended.
 */
#include "base/checked.h"
#include "exec/batch/batch.h"
#include "exec/checks/accesses.h"
#include "exec/checks/patches.h"
#include "exec/machine/bounds.h"
#include "exec/machine/tracing.h"

enum {
    MAX_LOG_SIZE = 8 << 20,      /* for the records, and for all the access logs */
    MAX_OVERWRITTEN = 128 << 10, /* as saving more costs more than the batch gains */
};

struct batch_record {
    struct trace_record record;
    bool varies; /* then each program has an alignment of its own, here in bytes */
    uint16_t alignments[MAX_BATCH_SIZE];
};

/* In batch->overwritten, this follows the bytes that were there. */
struct saved_row {
    unsigned char *memory;
    size_t size;
};

struct batch_access {
    struct machine *machine;
    const struct instruction *instruction;
    const struct allocation *allocation;
    /* From the first program's addresses to each one's. Without `lanes`, they are in step. */
    uint64_t stride;
    const struct lane_row *lanes;
    bool is_logged, is_saved;
};

static struct footprint *footprints_of(const struct batch *batch)
{
    return (struct footprint *)batch->footprints.data;
}

bool batch_log_open(struct batch *batch)
{
    const uint32_t site_count = batch->trace ? batch->trace->site_count : 0;

    batch->moved = 0;
    batch->has_access_logs = false;
    buffer_clear(&batch->records);
    buffer_clear(&batch->overwritten);
    buffer_clear(&batch->footprints);
    if (site_count && !buffer_extend(&batch->footprints, site_count * sizeof(struct footprint)))
        return false;
    for (uint32_t site = 0; site < site_count; site++)
        footprints_of(batch)[site] = EMPTY_FOOTPRINT;
    return true;
}

/* NULL on abandoning the batch. */
static void *extend_log(struct machine *machine, struct buffer *log, size_t size, size_t limit)
{
    void *added = log->size + size <= limit ? buffer_extend(log, size) : NULL;

    if (!added)
        batch_abandon(machine);
    return added;
}

static struct batch_record *add_record(struct machine *machine, struct trace_record record)
{
    struct batch_record *added =
        extend_log(machine, &machine->batch->records, sizeof *added, MAX_LOG_SIZE);

    if (added) {
        added->record = record;
        added->varies = false;
    }
    return added;
}

bool batch_log_record(struct machine *machine, struct trace_record record)
{
    return !machine->batch->trace || add_record(machine, record);
}

static uint64_t shift_of(const struct batch_access *access, size_t program)
{
    const struct lane_row *lanes = access->lanes;

    return program * access->stride +
           (lanes ? (uint64_t)lane_at(*lanes, program) - (uint64_t)lane_at(*lanes, 0) : 0);
}

/* The lowest and the highest start, and the first two programs that have the lowest. */
struct starts {
    uint64_t lowest, highest;
    size_t first, again;
};

static struct starts find_any_starts(const struct batch_access *access,
                                     const struct transfer *transfer, struct batch_record *logged)
{
    struct starts found = {UINT64_MAX, 0, 0, MAX_BATCH_SIZE};

    logged->varies = true;
    memset(logged->alignments, 0, sizeof logged->alignments);
    for (size_t i = 0; i < access->machine->batch->size; i++) {
        const uint64_t start = transfer_start(transfer, shift_of(access, i));

        logged->alignments[i] = (uint16_t)(1U << transfer_alignment(transfer, start));
        if (start < found.lowest)
            found = (struct starts){start, found.highest, i, MAX_BATCH_SIZE};
        else if (start == found.lowest)
            found.again = MIN_OF(found.again, i);
        found.highest = MAX_OF(found.highest, start);
    }
    return found;
}

static struct starts find_rising_starts(const struct batch_access *access,
                                        const struct transfer *transfer,
                                        struct batch_record *logged)
{
    const uint16_t others = (uint16_t)(transfer->strides | TRACED_ALIGNMENT);
    const uint16_t step = (uint16_t)access->stride;
    uint16_t start = (uint16_t)transfer->start;

    logged->record.alignment_log2 = transfer_alignment(transfer, start);
    logged->varies = step & ((others & -others) - 1);
    if (logged->varies) {
        for (size_t i = 0; i < MAX_BATCH_SIZE; i++, start += step)
            logged->alignments[i] = (start | others) & -(start | others);
    }
    return (struct starts){transfer->start,
                           transfer->start + shift_of(access, access->machine->batch->size - 1), 0,
                           access->stride ? MAX_BATCH_SIZE : 1};
}

static bool trace_programs(const struct batch_access *access, const struct transfer *transfer)
{
    struct batch *batch = access->machine->batch;
    struct batch_record *added = add_record(access->machine, transfer->record);
    const uint64_t program = access->machine->journal.program;

    if (!added)
        return false;

    const bool rises = !access->lanes && !transfer->pair_size && (int64_t)access->stride >= 0;
    const struct starts starts =
        (rises ? find_rising_starts : find_any_starts)(access, transfer, added);
    const struct extent lowest = transfer_extent(transfer, access->allocation, starts.lowest);
    footprint_add(&footprints_of(batch)[transfer->record.id],
                  &(struct footprint){
                      .bytes = transfer->bytes * batch->size,
                      .low = lowest.low,
                      .high = transfer_extent(transfer, access->allocation, starts.highest).high,
                      .span = lowest.high - lowest.low,
                      .first = {program + starts.first, batch->moved},
                      .again = starts.again < batch->size
                                   ? (struct visit){program + starts.again, batch->moved}
                                   : (struct visit){NO_VISIT, 0}});
    batch->moved += transfer->bytes;
    return true;
}

static void save_rows(struct machine *machine, const struct allocation *allocation,
                      struct patch patch)
{
    const size_t room = align_up(patch.row_size, alignof(struct saved_row));

    for (; patch.rows--; patch.start += (uint64_t)patch.row_step) {
        const struct saved_row row = {allocation->host + patch.start, patch.row_size};
        unsigned char *saved =
            extend_log(machine, &machine->batch->overwritten, room + sizeof row, MAX_OVERWRITTEN);

        if (!saved)
            return;
        memcpy(saved, row.memory, row.size);
        memcpy(saved + room, &row, sizeof row);
    }
}

static void note_patch(void *data, const struct allocation *allocation, struct patch first)
{
    const struct batch_access *access = data;
    struct machine *machine = access->machine;
    struct batch *batch = machine->batch;

    for (size_t i = 0; i < batch->size && !batch->is_abandoned; i++) {
        struct patch patch = first;

        patch.start += shift_of(access, i);
        if (!range_fits(patch.start, patch_span(patch), allocation->size) ||
            batch->access_logs[i].size >= MAX_LOG_SIZE / batch->size) {
            batch_abandon(machine);
            return;
        }
        if (access->is_logged)
            log_overlaps(machine, access->instruction, &batch->access_logs[i], allocation, patch);
        if (access->is_saved)
            save_rows(machine, allocation, patch);
    }
}

/* Programs that run again must find memory as it was, wherever they read what they write. */
static bool note_patches(struct batch_access *access, const struct mask_view *first_program)
{
    struct machine *machine = access->machine;
    const struct watch *watch =
        watch_of(machine->checks, allocation_number(machine, access->allocation));

    access->is_logged = watch->checks & CHECK_OVERLAPS;
    machine->batch->has_access_logs |= access->is_logged;
    access->is_saved = !access->instruction->result.storage && watch->usage.loads;
    if ((access->is_logged || access->is_saved) &&
        !visit_patches_within(machine, access->instruction, first_program, note_patch, access))
        batch_abandon(machine);
    return !machine->batch->is_abandoned;
}

/* If all programs have the same box, this cuts the mask down to the first one's. */
static bool find_common_box(const struct instruction *instruction, axis_set program_axes,
                            struct mask_view *mask)
{
    if (mask->lane_axes & ~program_axes)
        return false;
    if (mask->lane_axes)
        tighten_mask(mask, &instruction->domain);
    if (mask->is_empty || !program_axes)
        return true;
    if (mask->lane_axes ||
        mask->bounds[0].high - mask->bounds[0].low < instruction->domain.extent[0])
        return false;
    mask->bounds[0].high = 1;
    return true;
}

bool batch_log_access(struct machine *machine, const struct instruction *instruction)
{
    const struct code_instruction *code = instruction->code;
    const struct code_operand *operands = instruction->operands;
    const struct trace *trace = machine->batch->trace;
    const axis_set program_axes = code->traits & SPANS_PROGRAMS ? PROGRAM_AXIS : 0;
    const uint32_t owner = *(const uint32_t *)bytes_of(machine, &operands[OWNER]);
    const bool is_traced = trace && code->site < trace->site_count;
    struct batch_access access;
    struct index_view address;
    struct mask_view mask;

    view_index(machine, &instruction->domain, &operands[ADDRESS], &address);
    view_mask(machine, &instruction->domain, &operands[MASK], &mask);
    if (address.lane_axes & ~program_axes || !find_common_box(instruction, program_axes, &mask) ||
        (!mask.is_empty && (operands[OWNER].axes || owner >= machine->checks->watch_count)))
        return batch_abandon(machine);
    if (mask.is_empty)
        return !is_traced ||
               add_record(machine, (struct trace_record){.is_access = true, .id = code->site});

    access.machine = machine;
    access.instruction = instruction;
    access.allocation = &machine->launch->allocations[owner];
    access.stride = program_axes ? (uint64_t)address.stride[0] : 0;
    access.lanes = address.lane_axes ? &address.lanes : NULL;
    if (!note_patches(&access, &mask))
        return false;
    if (!is_traced)
        return true;

    const struct transfer transfer =
        describe_transfer(trace, instruction, &address, &mask, access.allocation);
    return trace_programs(&access, &transfer);
}

/* Of the programs in `candidates`, those whose records are the same as `program`'s. */
static uint32_t find_same_programs(const struct batch *batch, unsigned program, uint32_t candidates)
{
    const struct batch_record *logged = (const void *)batch->records.data;
    uint16_t differences[MAX_BATCH_SIZE] = {0};
    uint32_t same = 0;

    for (size_t left = batch->records.size / sizeof *logged; left--; logged++) {
        if (!logged->varies)
            continue;
        for (size_t i = 0; i < MAX_BATCH_SIZE; i++)
            differences[i] |= logged->alignments[i] ^ logged->alignments[program];
    }
    for (size_t i = program; i < batch->size; i++)
        same |= (uint32_t)!differences[i] << i;
    return same & candidates;
}

static void commit_traces(struct machine *machine, const struct batch *batch, uint64_t first)
{
    const struct batch_record *logged = (const void *)batch->records.data;
    const size_t count = batch->records.size / sizeof *logged;
    const bool groups = batch->trace->takes_groups && count <= TRACE_CAPACITY;
    bool is_sound = count > 0;

    for (uint32_t left = UINT32_MAX >> (32 - batch->size); left && is_sound;) {
        const unsigned program = (unsigned)__builtin_ctz(left);
        const uint32_t same = groups ? find_same_programs(batch, program, left) : 1U << program;

        machine->journal.program = first + program;
        batch->trace->same_programs = same >> program;
        for (size_t i = 0; i < count && is_sound; i++) {
            struct trace_record record = logged[i].record;

            if (logged[i].varies)
                record.alignment_log2 = (unsigned)__builtin_ctz(logged[i].alignments[program]);
            is_sound = trace_append(machine, record);
        }
        is_sound = is_sound && trace_flush(machine, true);
        left &= ~same;
    }
    batch->trace->same_programs = 0;
    for (uint32_t site = 0; site < batch->trace->site_count; site++)
        footprint_add(&batch->trace->footprints[site], &footprints_of(batch)[site]);
}

void batch_log_commit(struct machine *machine, struct batch *batch)
{
    if (batch->trace)
        commit_traces(machine, batch, machine->journal.program);
    for (size_t i = 0; batch->has_access_logs && i < batch->size; i++) {
        struct buffer *log = &batch->access_logs[i];

        buffer_append(&machine->access_log, log->data, log->size);
        machine->access_log.failed |= log->failed;
        overlaps_end_program(&machine->checks->overlaps, &machine->access_log);
        buffer_clear(log);
    }
}

void batch_log_roll_back(struct batch *batch)
{
    for (size_t end = batch->overwritten.size; end;) {
        struct saved_row row;

        memcpy(&row, batch->overwritten.data + end - sizeof row, sizeof row);
        end -= sizeof row + align_up(row.size, alignof(struct saved_row));
        memcpy(row.memory, batch->overwritten.data + end, row.size);
    }
    for (size_t i = 0; i < batch->size; i++)
        buffer_clear(&batch->access_logs[i]);
}
