/* Why the planner made a step slow, so that advice can say. Stored in blobs: see CODE_VERSION. */
#pragma once

/* X(id, text): why a step falls to the scalar unit, is discrete, or wastes its transfers. */
/* clang-format off */
#define CAUSE_TABLE(X) \
    X(NONE,              "") \
    X(INTEGER_COMPARE,   "this toolchain has no vector compare for these integers") \
    X(WIDE_INTEGER,      "the vector unit has no i64 arithmetic") \
    X(SHIFT_BY_TILE,     "the vector unit shifts only by a scalar") \
    X(INTEGER_ROUTINE,   "the vector unit has no integer remainder") \
    X(HIGH_MULTIPLY,     "the vector unit has no high multiply, which tl.rand is built on") \
    X(INTEGER_ARGMAX,    "the vector unit finds the index of floats only") \
    X(LAST_AXIS_SCAN,    "the vector unit cannot scan along the last axis") \
    X(COMBINER,          "the vector unit has no instruction for this combining function") \
    X(HISTOGRAM,         "the vector unit has no histogram") \
    X(OUTER_GATHER,      "the vector unit gathers only along the last axis, and up to 32 bits") \
    X(IRREGULAR_OFFSETS, "the offsets are not a base plus strides") \
    X(SHORT_ROWS,        "the offsets are irregular, and rows are not a multiple of 32 bytes") \
    X(DISCRETE_HINT,     "the mayDiscretememaccess hint asks for it") \
    X(RECURRENCE,        "each trip stores what it has made from the last one's result") \
    X(STRIDED,           "the last axis is not known to be contiguous") \
    X(PERMUTED,          "the tile's axes are not in the order of memory")
/* clang-format on */

enum cause {
#define X(id, text) CAUSE_##id,
    CAUSE_TABLE(X)
#undef X
    CAUSE_COUNT
};

static inline const char *cause_text(enum cause cause)
{
    static const char *const texts[] = {
#define X(id, text) text,
        CAUSE_TABLE(X)
#undef X
    };

    return texts[cause];
}
