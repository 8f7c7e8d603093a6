/* The quickest kind of access: a whole tile that lies in one allocation as packed rows. */
#pragma once

#include "exec/machine/readers.h"

/* The rows are along the last axis of the access's domain. */
struct window {
    unsigned char *start;
    ptrdiff_t row_step;
    size_t span; /* from its first byte to its last */
    bool is_streamed;
};

struct window_plan {
    const struct instruction *instruction;
    bool is_possible;
    bool only_streams; /* its chain has too little arithmetic to hide a wait behind */
    size_t size, row_size, rows;
    struct index_reader address;
    struct mask_reader mask;
};

enum window_outcome {
    WINDOW_OPEN,   /* checked, traced and saved for an undo: all that is left is to move the data */
    WINDOW_UNFIT,  /* nothing has happened; the instruction has to be run */
    WINDOW_FAILED, /* machine->stop is set */
};

/* For a load, or a store of a tile that spans its domain. */
void plan_window(const struct executable *executable, const struct instruction *instruction,
                 struct window_plan *plan);

/* Fills windows[count]. A store keeps clear of the `count` that are open already. */
enum window_outcome open_window(struct machine *machine, const struct window_plan *plan,
                                struct window *windows, size_t count);
