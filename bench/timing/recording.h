/* A job that has been executed once, and can then be timed with any constants. */
#pragma once

#include "chip/l2.h"
#include "chip/program.h"
#include "exec/exec.h"

/* All the programs of a grid that leave one trace. */
struct kind {
    struct buffer records;
    uint64_t *programs; /* how many of them each place gets */
    struct kind *next;
};

struct recording {
    struct arena arena;
    struct buffer schedule;
    struct kind *kinds;
    struct footprint *footprints; /* by site */
    struct waves waves;
    uint64_t missed_bytes[2]; /* by the first launch, and by the second */
};

/* Fills a zeroed recording. Every tensor of the job is taken to hold zeros. */
MUST_USE enum status record_job(struct executor *executor, const char *path,
                                struct recording *recording, struct error *error);
void recording_release(struct recording *recording);
