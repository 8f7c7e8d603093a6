/* A job's compiled kernel and its launch, in this process. */
#pragma once

#include "client/npuctl/job/job.h"
#include "client/npuctl/tensor/tensor.h"
#include "compile/compile.h"
#include "exec/exec.h"

struct inputs {
    struct arena arena;
    struct job job;
    struct soc_catalog socs;
    struct options options;
    struct compiled_kernel kernel;
    struct launch launch;
    const struct tensor **contents; /* what each allocation starts with */
};

/* Fills zeroed inputs, which must be released whatever the outcome. The tensors hold zeros. */
MUST_USE enum status inputs_read(struct inputs *inputs, const char *path, struct error *error);
void inputs_fill(const struct inputs *inputs);
void inputs_release(struct inputs *inputs);
