/* Where tensors are saved. All is checked before the launch, so that no run is wasted. */
#pragma once

#include "client/npuctl/job/argument.h"

/* Creates `folder` if need be, and has each tensor without a `save` go there as NAME.npy. */
MUST_USE enum status saves_add_all(struct argument *arguments, size_t count, const char *folder,
                                   struct arena *arena, struct error *error);

/* Refuses a save that would replace one of the job's inputs or another save, or cannot work. */
MUST_USE enum status saves_check(const struct job *job, const struct argument *arguments,
                                 size_t count, struct arena *arena, struct error *error);
