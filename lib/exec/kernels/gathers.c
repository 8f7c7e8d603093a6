/* Gathers and scatters. The caller has checked every lane's address, masked off or not. */
#include "exec/kernels/registers.h"

enum {
    WINDOW_LANES = 2 * VECTOR_LANES
};

/* A lane that is off goes to a spare place, as a branch on a mask of data is often mispredicted. */
ALWAYS_INLINE void move_lanes(unsigned char *tile, struct scattered place, const uint8_t *is_on,
                              size_t size, size_t count, bool is_gather)
{
    unsigned char spare[sizeof(I64_t)];

    for (size_t i = 0; i < count; i++, place.start += place.stride, tile += size) {
        unsigned char *element = place.memory + (place.start + (uint64_t)lane_at(place.lanes, i));
        unsigned char *const targets[] = {spare, is_gather ? tile : element};

        memcpy(targets[!is_on || is_on[i]], is_gather ? element : tile, size);
    }
}

/* `pointer + offsets`, which takes three instructions for each element. */
ALWAYS_INLINE bool is_by_offsets(const struct scattered *place, size_t size)
{
    return place->lanes.scale == (int64_t)size && place->stride == 0;
}

ALWAYS_INLINE void move_unmasked(void *tile, struct scattered place, size_t size, size_t count,
                                 bool is_gather)
{
    const void *numbers = place.lanes.numbers;
    struct scattered plain = {
        place.memory, place.size, place.start, 0, {numbers, (int64_t)size, true}};

    if (!is_by_offsets(&place, size)) {
        move_lanes(tile, place, NULL, size, count, is_gather);
    } else if (place.lanes.is_narrow) {
        move_lanes(tile, plain, NULL, size, count, is_gather);
    } else {
        plain.lanes.is_narrow = false;
        move_lanes(tile, plain, NULL, size, count, is_gather);
    }
}

#ifdef HAS_QUICK_LOOK_UP
ALWAYS_INLINE vector read_elements(const unsigned char *from, size_t size)
{
    return size == sizeof(I32_t) ? *(const unaligned_vector *)from
                                 : widen_halves(*(const halves *)from);
}

ALWAYS_INLINE void write_elements(unsigned char *to, vector elements, size_t size)
{
    if (size == sizeof(I32_t))
        *(unaligned_vector *)to = elements;
    else
        *(halves *)to = narrow_to_halves(elements);
}

/* The elements at offsets from `first` on, or NULL if those are not all in the memory. */
ALWAYS_INLINE const unsigned char *window_at(const struct scattered *from, int64_t first,
                                             size_t size)
{
    const uint64_t start = from->start + (uint64_t)first * size;

    return start <= from->size - WINDOW_LANES * size ? from->memory + start : NULL;
}

ALWAYS_INLINE vector read_window(const unsigned char *window, vector places, size_t size)
{
    return look_up(read_elements(window, size), read_elements(window + VECTOR_LANES * size, size),
                   places);
}

/*
 * Offsets that come from `//` and `%` stay close together but for a jump now and then. So a
 * vector's elements are mostly in a window after its first, or else in one before its last.
 */
ALWAYS_INLINE bool gather_near(const struct scattered *from, const int32_t *offsets, size_t size,
                               vector *out_elements)
{
    const int64_t early_start = offsets[0];
    const int64_t late_start = (int64_t)offsets[VECTOR_LANES - 1] - (WINDOW_LANES - 1);
    const vector early = *(const unaligned_vector *)offsets - (I32_t)early_start;
    const vector late = *(const unaligned_vector *)offsets - (I32_t)late_start;
    const unsigned char *first = window_at(from, early_start, size);

    if (first && !has_any_lane(early & -(I32_t)WINDOW_LANES)) {
        *out_elements = read_window(first, early, size);
        return true;
    }

    const unsigned char *second = window_at(from, late_start, size);
    const vector is_late = (vector)(early >= WINDOW_LANES);
    if (!first || !second || has_any_lane(is_late & late & -(I32_t)WINDOW_LANES))
        return false;
    *out_elements =
        chosen(is_late, read_window(second, late, size), read_window(first, early, size));
    return true;
}

/* Returns how many lanes it has done. */
ALWAYS_INLINE size_t gather_vectors(unsigned char *out, struct scattered from, const uint8_t *is_on,
                                    size_t size, size_t count)
{
    const int32_t *offsets = from.lanes.numbers;
    size_t done = 0;

    /* In smaller memory, no two offsets are so far apart that their difference wraps round. */
    if (!from.lanes.is_narrow || !is_by_offsets(&from, size) || from.size < WINDOW_LANES * size ||
        from.size / size > INT32_MAX)
        return 0;
    for (; done + VECTOR_LANES <= count; done += VECTOR_LANES, out += VECTOR_LANES * size) {
        vector elements;

        if (!gather_near(&from, offsets + done, size, &elements)) {
            const struct scattered part = {
                from.memory, from.size, from.start, 0, {offsets + done, (int64_t)size, true}};

            move_lanes(out, part, is_on ? is_on + done : NULL, size, VECTOR_LANES, true);
            continue;
        }
        if (is_on)
            elements = chosen(widen_bytes((const bytes *)(is_on + done)), elements,
                              read_elements(out, size));
        write_elements(out, elements, size);
    }
    return done;
}
#endif

ALWAYS_INLINE void gather_sized(unsigned char *out, struct scattered from, const uint8_t *is_on,
                                size_t size, size_t count)
{
    size_t done = 0;

#ifdef HAS_QUICK_LOOK_UP
    if (size == sizeof(I16_t) || size == sizeof(I32_t))
        done = is_on ? gather_vectors(out, from, is_on, size, count)
                     : gather_vectors(out, from, NULL, size, count);
#endif
    from.lanes = skip_lanes(from.lanes, done);
    if (is_on)
        move_lanes(out + done * size, from, is_on + done, size, count - done, true);
    else
        move_unmasked(out + done * size, from, size, count - done, true);
}

#define DEFINE_GATHERS(unused, T)                                                                 \
    static void gather_##T(void *out, const struct scattered *from, const uint8_t *is_on,         \
                           size_t count)                                                          \
    {                                                                                             \
        gather_sized(out, *from, is_on, sizeof(T##_t), count);                                    \
    }                                                                                             \
    static void scatter_##T(const void *values, const struct scattered *to, const uint8_t *is_on, \
                            size_t count)                                                         \
    {                                                                                             \
        if (is_on)                                                                                \
            move_lanes((void *)values, *to, is_on, sizeof(T##_t), count, false);                  \
        else                                                                                      \
            move_unmasked((void *)values, *to, sizeof(T##_t), count, false);                      \
    }

FOR_INTEGER_TYPES(DEFINE_GATHERS, _)

#define ROW(unused, T) {gather_##T, scatter_##T},
const struct gather_kernels VARIANT(gathers)[] = {FOR_INTEGER_TYPES(ROW, _)};
