/* Why a kernel is slow, and what to write instead. */
#pragma once

#include "chip/chip.h"
#include "compile/compile.h"
#include "findings/rules.h"

enum {
    MAX_ADVICE = 16,
    LEAST_UNASKED_US = 10, /* that advice has to save, if the user did not ask where time went */
};

struct advice {
    enum rule_id rule;
    const char *source; /* NULL for a compile of IR that has no locations */
    const char *message;
    double share;     /* of the launch's time, that following it would save; 0 if unknown */
    bool is_estimate; /* a launch would say the same with its share, or find that it is cheap */
};

/* The costliest first. The texts belong to the arena that it was made with. */
struct advice_list {
    struct advice items[MAX_ADVICE];
    size_t count;
};

/* What can be told without running the kernel. */
MUST_USE enum status advise_on_kernel(const struct compiled_kernel *kernel, struct arena *arena,
                                      struct advice_list *out_list, struct error *error);

/*
 * `known` has a bit for each rule to leave out. A launch too short for any rule costs nothing, and
 * text is made only for what is found. What there is no memory for is left out.
 */
void advise_on_launch(const struct usage *usage, uint32_t known, bool is_unasked,
                      const char *ir_name, struct arena *arena, struct advice_list *out_list);
