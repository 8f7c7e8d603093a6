/*
 * Finds two accesses to one element, one of them a write, that nothing orders. A strict launch
 * looks for all of them, and faults. Any other looks only between the halves of a program that has
 * turned automatic sync off, and warns. In a launch that does neither, these functions do nothing.
 */
#pragma once

#include "exec/tasks/tasks.h"

/* Sets residents->races. */
MUST_USE bool races_open(struct residents *residents);
void races_close(struct races *races);

struct clocks *races_clocks(struct races *races);

/* The task starts a new program, in which it knows of nothing. */
void races_begin(const struct task *task);

/* Joins all that the task has done or knows of into `clock`, and the reverse. */
void races_release(const struct task *task, uint32_t *clock);
void races_acquire(const struct task *task, const uint32_t *clock);

/* For a value that crosses between the halves, as it is sent and as it is received. False after a
 * fault. */
struct stamp races_stamp_value(const struct task *task, const struct instruction *send);
bool races_check_value(const struct task *task, const struct instruction *receive,
                       struct stamp sent);

/* Runs any instruction, with the checks that the launch wants. */
handler run_watched;
