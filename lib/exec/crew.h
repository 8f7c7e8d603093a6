/* Threads that help the caller with one piece of work at a time. */
#pragma once

#include "base/error.h"

struct crew;

/* `thread` is 0 for the caller, and counts the helpers from 1. */
typedef void crew_work(void *data, unsigned thread);

MUST_USE enum status crew_create(unsigned helpers, struct crew **out_crew, struct error *error);
void crew_destroy(struct crew *crew);

/*
 * Calls `work` on this thread, and on each helper that wakes before that call returns. Then waits
 * for those helpers. So the work must be shared out as it goes, and short work waits for no one.
 */
void crew_run(struct crew *crew, crew_work *work, void *data);
