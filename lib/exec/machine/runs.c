#include "exec/machine/runs.h"

static size_t count_runs(uint32_t length, uint32_t period, uint32_t phase)
{
    return (length - 1 + phase) / period + 1;
}

/* Where it can bound the size, the compiler copies with a string instruction that is slow to start.
 */
static __attribute__((noinline)) void copy_offsets(void *to, const void *from, size_t count)
{
    memcpy(to, from, count * sizeof(int64_t));
}

static void make_one_run(struct runs *runs)
{
    runs->count = 1;
    runs->period = UINT32_MAX;
    runs->phase = 0;
    runs->is_even = true;
    runs->jump = 0;
}

static void list_offsets(struct runs *runs)
{
    for (size_t run = 1; runs->is_even && run < runs->count; run++)
        runs->offsets[run] = offset_of_run(runs, run);
    runs->is_even = false;
}

/* Whatever the slot holds, the runs are within the operand's room. */
static void read_slot(const struct slot *slot, const void *offsets, uint32_t length,
                      struct runs *runs)
{
    runs->length = length;
    runs->stride = slot->axes[0].stride;
    runs->period = MIN_OF(slot->run_period, INT32_MAX);
    runs->phase = MIN_OF(slot->run_phase, runs->period - 1);
    runs->count = MIN_OF(count_runs(length, runs->period, runs->phase), MAX_RUNS);
    runs->is_even = slot->has_even_runs != 0;
    runs->jump = slot->axes[1].stride;
    if (runs->is_even)
        runs->offsets[0] = *(const int64_t *)offsets;
    else
        copy_offsets(runs->offsets, offsets, runs->count);
}

bool runs_read(const struct machine *machine, const struct instruction *instruction,
               const struct code_operand *operand, struct runs *out_runs)
{
    const struct slot *slot = slot_of(machine, operand);
    const void *bytes = bytes_of(machine, operand);
    const bool is_index = operand->storage == STORAGE_INDEX;

    if (instruction->domain.rank != 1)
        return false;
    if (operand->axes && has_runs(machine, operand)) {
        read_slot(slot, bytes, instruction->domain.extent[0], out_runs);
        return true;
    }
    if (is_index ? slot->lane_axes : operand->axes)
        return false;
    make_one_run(out_runs);
    out_runs->length = instruction->domain.extent[0];
    out_runs->stride = operand->axes ? slot->axes[0].stride : 0;
    out_runs->offsets[0] =
        is_index ? slot->base : dtype_to_signed(operand->dtype, dtype_load(operand->dtype, bytes));
    return true;
}

/* Runs that all have one offset are a plain base and stride again, as in `i // n * n + i % n`. */
void runs_write(struct machine *machine, const struct instruction *instruction,
                const struct runs *runs)
{
    struct slot *slot = slot_of(machine, &instruction->result);
    int64_t *offsets = bytes_of(machine, &instruction->result);
    bool has_jumps = runs->is_even && runs->count > 1 && runs->jump;

    for (size_t run = 1; !runs->is_even && run < runs->count; run++)
        has_jumps |= runs->offsets[run] != runs->offsets[0];
    slot->base = has_jumps ? 0 : runs->offsets[0];
    slot->axes[0].stride = runs->stride;
    slot->lane_axes = has_jumps ? AXIS(0) : 0;
    slot->run_period = runs->period;
    slot->run_phase = runs->phase;
    slot->has_even_runs = runs->is_even;
    slot->axes[1].stride = runs->jump;
    if (runs->is_even)
        offsets[0] = runs->offsets[0];
    else if (has_jumps)
        copy_offsets(offsets, runs->offsets, runs->count);
}

static int64_t value_at(const struct runs *runs, size_t run, uint32_t lane)
{
    return wrapping_multiply_add(runs->stride, lane, offset_of_run(runs, run));
}

/* Whether the run stays from `least` to `most`, if its first lane holds `first`. */
static bool stays_within(const struct runs *runs, struct bounds lanes, int64_t first, int64_t least,
                         int64_t most)
{
    int64_t reach, last;

    return !__builtin_mul_overflow(runs->stride, lanes.high - lanes.low - 1, &reach) &&
           !__builtin_add_overflow(first, reach, &last) && MIN_OF(first, last) >= least &&
           MAX_OF(first, last) <= most;
}

/* The same for all of even runs, whose extremes are in the first two and the last two. */
static bool even_runs_stay_within(const struct runs *runs, int64_t least, int64_t most)
{
    const size_t last = runs->count - 1;
    bool is_within = runs->is_even && runs->jump == (int32_t)runs->jump;

    for (size_t run = 0; run <= last && is_within; run = run == 1 ? MAX_OF(last - 1, 2) : run + 1) {
        const struct bounds lanes = lanes_of_run(runs, run);

        is_within = runs->stride == (int32_t)runs->stride &&
                    stays_within(runs, lanes, value_at(runs, run, lanes.low), least, most);
    }
    return is_within;
}

void spell_out_runs(const struct machine *machine, const struct shape *domain,
                    const struct code_operand *operand)
{
    struct slot *slot = slot_of(machine, operand);
    unsigned char *out = bytes_of(machine, operand);
    bool is_narrow = true;
    struct runs runs;

    read_slot(slot, out, (uint32_t)shape_count_along(domain, operand->axes), &runs);
    for (size_t run = 0; run < runs.count; run++) {
        const struct bounds lanes = lanes_of_run(&runs, run);

        is_narrow &=
            stays_within(&runs, lanes, value_at(&runs, run, lanes.low), INT32_MIN, INT32_MAX);
    }

    const size_t size = is_narrow ? sizeof(int32_t) : sizeof(int64_t);
    for (size_t run = 0; run < runs.count; run++) {
        const struct bounds lanes = lanes_of_run(&runs, run);

        moves_for(machine->kernels, size)
            ->iota(out + lanes.low * size, NULL, value_at(&runs, run, lanes.low), runs.stride,
                   lanes.high - lanes.low);
    }
    slot->axes[0].stride = 0;
    slot->run_period = 0;
    slot->lane_scale = 1;
    slot->has_narrow_lanes = is_narrow;
}

/* Cuts the runs into shorter ones. Fails, having done nothing, unless the old cuts are among them.
 */
static bool refine(struct runs *runs, uint32_t period, uint32_t phase)
{
    if (runs->period == period && runs->phase == phase)
        return true;

    const size_t count = count_runs(runs->length, period, phase);
    if (count > MAX_RUNS || (runs->count > 2 && runs->period % period) ||
        (runs->count > 1 && (lanes_of_run(runs, 1).low + (uint64_t)phase) % period))
        return false;
    if (runs->count > 1)
        list_offsets(runs);
    runs->jump = 0;
    for (size_t run = count, old = runs->count - 1; !runs->is_even && run-- > 1;) {
        old -= run * (uint64_t)period - phase < lanes_of_run(runs, old).low;
        runs->offsets[run] = runs->offsets[old];
    }
    runs->period = period;
    runs->phase = phase;
    runs->count = count;
    return true;
}

bool runs_add(struct runs *a, struct runs *b, int64_t scale)
{
    if (b->count > 1 && (a->count == 1 || b->period < a->period) && !refine(a, b->period, b->phase))
        return false;
    if (b->count > 1 && !refine(b, a->period, a->phase))
        return false;
    if (b->count == 1) {
        b->is_even = true;
        b->jump = 0;
    }
    if (!b->is_even)
        list_offsets(a);
    for (size_t run = 0; run < (a->is_even ? 1 : a->count); run++)
        a->offsets[run] = wrapping_multiply_add(offset_of_run(b, run), scale, a->offsets[run]);
    a->jump = wrapping_multiply_add(b->jump, scale, a->jump);
    a->stride = wrapping_multiply_add(b->stride, scale, a->stride);
    return true;
}

void runs_scale(struct runs *runs, int64_t scale)
{
    for (size_t run = 0; run < (runs->is_even ? 1 : runs->count); run++)
        runs->offsets[run] = wrapping_multiply_add(runs->offsets[run], scale, 0);
    runs->jump = wrapping_multiply_add(runs->jump, scale, 0);
    runs->stride = wrapping_multiply_add(runs->stride, scale, 0);
}

bool runs_extend(struct runs *runs, enum dtype dtype)
{
    const unsigned spare_bits = 64 - dtype_bits(dtype);
    const int64_t most = INT64_MAX >> spare_bits;

    runs->stride = (int64_t)((uint64_t)runs->stride << spare_bits) >> spare_bits;
    if (even_runs_stay_within(runs, -most - 1, most))
        return true;
    list_offsets(runs);
    for (size_t run = 0; run < runs->count; run++) {
        const struct bounds lanes = lanes_of_run(runs, run);
        const int64_t first =
            (int64_t)((uint64_t)value_at(runs, run, lanes.low) << spare_bits) >> spare_bits;

        if (!stays_within(runs, lanes, first, -most - 1, most))
            return false;
        runs->offsets[run] = wrapping_multiply_add(runs->stride, -(int64_t)lanes.low, first);
    }
    return true;
}

/* For the two usual cases: all lanes have one quotient, or the divisor cuts a range. */
static bool divide_evenly(struct runs *runs, int64_t divisor, int64_t most, bool wants_remainder)
{
    const int64_t quotient = runs->offsets[0] / divisor, multiple = quotient * divisor;

    if (!even_runs_stay_within(runs, multiple, MIN_OF(multiple + divisor - 1, most))) {
        if (runs->count > 1 || runs->stride != 1 || divisor < MIN_RUN_PERIOD ||
            !even_runs_stay_within(runs, 0, most) ||
            !refine(runs, (uint32_t)divisor, (uint32_t)(runs->offsets[0] - multiple)))
            return false;
        runs->jump = wants_remainder ? -divisor : 1;
    } else if (!wants_remainder) {
        runs->jump = 0;
    }
    runs->offsets[0] = wants_remainder ? runs->offsets[0] - multiple : quotient;
    runs->stride = wants_remainder ? runs->stride : 0;
    return true;
}

bool runs_divide(struct runs *runs, int64_t divisor, int64_t most, bool wants_remainder)
{
    if (divisor <= 0 || divisor > INT32_MAX || runs->offsets[0] < 0 || runs->offsets[0] > most)
        return false;
    if (divide_evenly(runs, divisor, most, wants_remainder))
        return true;

    /* Where this does not succeed, the runs may still be short enough as they are. */
    if (runs->stride == 1 && divisor >= MIN_RUN_PERIOD) {
        const uint32_t phase = (uint32_t)(runs->offsets[0] % divisor);

        if (phase + runs->length > divisor)
            (void)refine(runs, (uint32_t)divisor, phase);
    }
    list_offsets(runs);

    /* Most runs go on from the one before, which spares a division. */
    int64_t quotient = 0, multiple = 0;
    for (size_t run = 0; run < runs->count; run++) {
        const struct bounds lanes = lanes_of_run(runs, run);
        const int64_t first = value_at(runs, run, lanes.low);

        if (first < 0 || first > most)
            return false;
        if (first < multiple || first >= multiple + divisor) {
            quotient = first == multiple + divisor ? quotient + 1 : first / divisor;
            multiple = quotient * divisor;
        }
        if (runs->stride &&
            !stays_within(runs, lanes, first, multiple, MIN_OF(multiple + divisor - 1, most)))
            return false;
        runs->offsets[run] =
            wants_remainder ? wrapping_multiply_add(multiple, -1, runs->offsets[run]) : quotient;
    }
    runs->stride = wants_remainder ? runs->stride : 0;
    return true;
}
