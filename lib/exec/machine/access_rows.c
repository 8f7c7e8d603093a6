/* The accesses that make no block: gathers, scatters, irregular masks and whatever strays. */
#include "base/checked.h"
#include "base/poison.h"
#include "exec/machine/access.h"

enum {
    MIN_ROW_AT_ONCE = 16,
    PIECE_LANES = 128,
    MAX_SHORT_STRETCHES = 4, /* of a mask; with more, looking for them does not pay */
};

/* The lanes of one row of the box, from access->at on. */
ALWAYS_INLINE bool access_lanes(struct access *access, enum instruction_kind kind, size_t size)
{
    const struct lane_row no_lanes = {&(const int64_t){0}, 0, false};
    static const uint8_t all_on = 1;
    struct machine *machine = access->machine;
    const struct shape *domain = &access->instruction->domain;
    const struct index_view *address = &access->address;
    const struct mask_view *mask = &access->mask;
    axis_set owner_axes = access->instruction->operands[OWNER].axes;
    unsigned last = last_axis(domain);

    const struct lane_row lanes =
        address->lane_axes ? lanes_from(address, domain, access->at) : no_lanes;
    size_t lane = 0;
    const uint8_t *is_on =
        mask->lane_axes ? mask->lanes + position_in(access, mask->lane_axes) : &all_on;
    const int32_t *owner = access->owners + position_in(access, owner_axes);
    unsigned char *element = access->tile + position_in(access, access->plan->tile_axes) * size;
    const size_t lane_step = address->lane_axes >> last, on_step = mask->lane_axes >> last;
    const size_t owner_step = owner_axes >> last,
                 element_step = (size_t)access->plan->strides[last];
    const uint64_t stride = (uint64_t)address->stride[last];
    uint64_t regular = (uint64_t)index_at(address, domain, access->at, false);

    /* The allocation of the lane before, in which `starts` offsets can begin an element. */
    const struct allocation *allocation = NULL;
    unsigned char *host = NULL;
    uint64_t base = 0, starts = 0;

    for (size_t left = mask->bounds[last].high - mask->bounds[last].low; left--; regular += stride,
                lane += lane_step, is_on += on_step, owner += owner_step, element += element_step) {
        uint64_t wanted = regular + (uint64_t)lane_at(lanes, lane);
        if (!*is_on)
            continue;
        if (__builtin_expect(wanted - base >= starts || owner_step, 0)) {
            allocation = allocation_of(machine->launch, *owner, wanted);
            starts = 0;
            if (!allocation || !range_fits(wanted - allocation->address, size, allocation->size)) {
                if (!excuse_stray_access(machine, access->instruction, allocation, wanted, size))
                    return false;
                dtype_store(access->instruction->result.dtype, element,
                            poison_value(access->instruction->result.dtype));
                continue;
            }
            host = allocation->host;
            base = allocation->address;
            starts = allocation->size - size + 1;
            if (kind != CODE_ATOMIC)
                journal_expose(&machine->journal, allocation_number(machine, allocation));
        }

        if (!host)
            continue;
        if (kind == CODE_LOAD)
            memcpy(element, host + (wanted - base), size);
        else if (kind == CODE_STORE)
            memcpy(host + (wanted - base), element, size);
        else
            update_lanes(access, allocation, host + (wanted - base), element, 1);
    }
    return true;
}

ALWAYS_INLINE bool access_sized_lanes(struct access *access, enum instruction_kind kind)
{
    switch (access->plan->size) {
    case 1:
        return access_lanes(access, kind, 1);
    case 2:
        return access_lanes(access, kind, 2);
    case 4:
        return access_lanes(access, kind, 4);
    default:
        return access_lanes(access, kind, 8);
    }
}

/*
 * Lanes that are dense enough in their range will want most lines of the next such range. Returns
 * how many lines that is for each piece.
 */
static size_t foresee_scattered(const struct access *access, const struct allocation *allocation,
                                const struct scattered *row, struct wide_range range, size_t count)
{
    /* The range's own start differs from tile to tile, but that of the regular part does not. */
    uint64_t size = (uint64_t)range.highest - row->start;

    if (row->start > range.lowest || size > count * CACHE_LINE)
        return 0;
    note_access(access->machine, access->instruction, allocation,
                (struct patch){(uintptr_t)row->memory + row->start, size, 1, 0}, false);
    return size * PIECE_LANES / (count * CACHE_LINE);
}

/* A gather may be all that its program does, and then nothing else would fetch ahead. */
static void gather_in_pieces(const struct access *access, unsigned char *tile, struct scattered row,
                             const uint8_t *is_on, size_t count, size_t lines_per_piece)
{
    const size_t size = access->plan->size, piece = lines_per_piece ? PIECE_LANES : count;
    const struct gather_kernels *gathers = gathers_for(access->machine->kernels, size);

    for (size_t done = 0; done < count; done += piece) {
        lookahead_fetch(&access->machine->prefetcher.lookahead, lines_per_piece);
        gathers->gather(tile + done * size, &row, is_on ? is_on + done : NULL,
                        MIN_OF(piece, count - done));
        row.start += piece * row.stride;
        row.lanes = skip_lanes(row.lanes, MIN_OF(piece, count - done));
    }
}

/* Atomics that give nothing back go to the journal together. */
ALWAYS_INLINE void update_in_pieces(const struct access *access, uint32_t owner,
                                    const unsigned char *values, struct scattered row, size_t size,
                                    size_t count)
{
    struct lane_update updates[PIECE_LANES];

    for (size_t done = 0; done < count; done += PIECE_LANES) {
        size_t piece = MIN_OF(count - done, PIECE_LANES);
        for (size_t i = 0; i < piece; i++, row.start += row.stride, values += size) {
            updates[i].memory = row.memory + (row.start + (uint64_t)lane_at(row.lanes, done + i));
            memcpy(updates[i].value, values, size);
        }
        journal_update_lanes(&access->machine->journal, &access->plan->update, owner, updates,
                             piece);
    }
}

/*
 * A row whose lanes, masked off or not, all lie in one allocation needs no
 * further checks. Returns false, having done nothing, for any other row.
 */
static bool access_row_at_once(struct access *access, enum instruction_kind kind, bool is_masked)
{
    struct machine *machine = access->machine;
    const struct instruction *instruction = access->instruction;
    const struct shape *domain = &instruction->domain;
    const struct index_view *address = &access->address;
    const struct move_kernels *moves = moves_for(machine->kernels, access->plan->size);
    const unsigned last = last_axis(domain);
    const size_t size = access->plan->size;
    const size_t count = access->mask.bounds[last].high - access->mask.bounds[last].low;
    const bool is_scattered = address->lane_axes >> last, is_load = kind == CODE_LOAD;
    const int64_t stride = address->stride[last];

    if (count < MIN_ROW_AT_ONCE || (is_masked && !is_scattered && stride != (int64_t)size) ||
        instruction->operands[OWNER].axes >> last || !access->plan->strides[last])
        return false;
    if (kind == CODE_ATOMIC && (!is_scattered || is_masked || instruction->result.storage ||
                                instruction->operands[COMPARED].storage))
        return false;

    const uint8_t *is_on = access->mask.lanes + position_in(access, access->mask.lane_axes);
    uint32_t owner = access->owners[position_in(access, instruction->operands[OWNER].axes)];
    if (owner >= machine->launch->allocation_count ||
        (!is_masked && access->mask.lane_axes && !*is_on))
        return false;

    const struct allocation *allocation = &machine->launch->allocations[owner];
    struct scattered row = {allocation->host, allocation->size,
                            (uint64_t)index_at(address, domain, access->at, !is_scattered) -
                                allocation->address,
                            (uint64_t)stride, lanes_from(address, domain, access->at)};
    struct wide_range range =
        is_scattered ? machine->kernels->lanes->range(row.lanes, count) : (struct wide_range){0};
    __int128 reach = (__int128)stride * (count - 1);
    range.lowest += (int64_t)row.start + MIN_OF(reach, 0);
    range.highest += (int64_t)row.start + MAX_OF(reach, 0) + size;
    if (range.lowest < 0 || range.highest > allocation->size)
        return false;
    if (allocation->is_absent)
        return true;

    unsigned char *tile = access->tile + position_in(access, access->plan->tile_axes) * size;
    if (kind == CODE_ATOMIC) {
        if (size == sizeof(uint32_t))
            update_in_pieces(access, owner, tile, row, sizeof(uint32_t), count);
        else
            update_in_pieces(access, owner, tile, row, size, count);
        return true;
    }
    journal_expose(&machine->journal, owner);
    if (is_masked && !is_scattered) {
        moves->copy_where(is_load ? tile : row.memory + row.start,
                          is_load ? row.memory + row.start : tile, is_on, count);
        return true;
    }
    if (!is_scattered) {
        const ptrdiff_t packed = (ptrdiff_t)size;
        moves->copy(
            is_load ? tile : row.memory + row.start, is_load ? row.memory + row.start : tile,
            &(struct plane){1, count, 0, is_load ? packed : stride, 0, is_load ? stride : packed});
        return true;
    }

    size_t lines_per_piece = foresee_scattered(access, allocation, &row, range, count);
    if (is_load)
        gather_in_pieces(access, tile, row, is_masked ? is_on : NULL, count, lines_per_piece);
    else
        gathers_for(machine->kernels, size)->scatter(tile, &row, is_masked ? is_on : NULL, count);
    return true;
}

/* The lanes of the row in hand that are within `part`. If it is not masked, they are all alike. */
static bool access_part(struct access *access, struct bounds part, bool is_masked)
{
    const enum instruction_kind kind = access->instruction->code->kind;
    const unsigned last = last_axis(&access->instruction->domain);

    access->mask.bounds[last] = part;
    access->at[last] = part.low;
    if (access_row_at_once(access, kind, is_masked))
        return true;
    if (kind == CODE_ATOMIC)
        return access_lanes(access, CODE_ATOMIC, access->plan->size);
    return kind == CODE_LOAD ? access_sized_lanes(access, CODE_LOAD)
                             : access_sized_lanes(access, CODE_STORE);
}

/* The masks of borders and triangles leave long stretches of lanes on, and those need no mask. */
static bool access_stretches(struct access *access, struct bounds row)
{
    const uint8_t *is_on =
        access->mask.lanes + position_in(access, access->mask.lane_axes) - row.low;

    if (access->address.lane_axes >> last_axis(&access->instruction->domain) &&
        access_row_at_once(access, access->instruction->code->kind, true))
        return true;
    for (unsigned short_stretches = 0; short_stretches < MAX_SHORT_STRETCHES;) {
        struct bounds stretch = first_stretch(is_on, row);

        if (stretch.low == stretch.high)
            return true;
        if (!access_part(access, stretch, false))
            return false;
        short_stretches += stretch.high - stretch.low < MIN_ROW_AT_ONCE;
        row.low = stretch.high;
    }
    return row.low == row.high || access_part(access, row, true);
}

bool access_rows(struct access *access, unsigned first)
{
    const unsigned last = last_axis(&access->instruction->domain);
    const struct bounds row = access->mask.bounds[last];
    const bool is_masked = access->mask.lane_axes >> last;
    const bool looks_for_stretches = is_masked && row.high - row.low >= MIN_ROW_AT_ONCE;

    do {
        if (!(looks_for_stretches ? access_stretches(access, row)
                                  : access_part(access, row, is_masked)))
            return false;
        access->mask.bounds[last] = row;
        access->at[last] = row.low;
    } while (next_in_box(access, first, last));
    return true;
}
