/* A launch, as the retries see it. */
#pragma once

#include "server/requests/job.h"

struct launch_job {
    struct job job;
    struct task task;
    struct kernel *kernel;
    struct cache_entry *entry;          /* borrowed: what the current attempt runs */
    struct retry *retry;                /* NULL unless a deadlock would be retried */
    struct launch_job *previous, *next; /* in its stream; only the first makes attempts */
};

void launch_attempt(struct launch_job *launch, struct cache_entry *entry);

/* Answers the client, frees the launch, and begins the next of its stream. Both may be NULL. */
void launch_end(struct launch_job *launch, Wire__Failure *failure, Wire__Report *report);
