/* A job's compiled kernel and its launch, in this process. */
#pragma once

#include "client/npuctl/job/job.h"
#include "compile/compile.h"
#include "exec/exec.h"

struct inputs {
    struct arena arena;
    struct job job;
    struct soc_catalog socs;
    struct options options;
    struct compiled_kernel kernel;
    struct launch launch;
};

/* Fills zeroed inputs, which must be released whatever the outcome. */
MUST_USE enum status inputs_read(struct inputs *inputs, const char *path, struct error *error);
void inputs_release(struct inputs *inputs);
