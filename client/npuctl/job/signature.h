/* A kernel's parameters, and which of a job's arguments goes to each. */
#pragma once

#include "base/dtype.h"
#include "client/npuctl/job/job.h"

struct param {
    const char *name;
    enum dtype dtype; /* of the scalar, or of what the pointer points to */
    bool is_pointer;
};

struct signature {
    const char *name;
    struct param *params;
    size_t count;
};

/* Appends "add(x_ptr: *f32, n: i32)". */
void signature_print(const struct signature *signature, struct buffer *text);

/*
 * Sets one slot of the zeroed `out_matched` for each parameter, or fails. An argument from the
 * command line replaces the job file's.
 */
MUST_USE enum status signature_match(const struct signature *signature, const struct job *job,
                                     const struct job_argument **out_matched, struct error *error);
