/*
 * Shares the host's cores between users. The kernel shares them between threads, which favours
 * whoever runs the most, and makes a launch of microseconds wait out a time slice.
 *
 * While several users are active, those who have lately had more CPU time than their average are
 * held back: their workers get only the time that nobody else wants. With one user, nothing runs.
 */
#pragma once

#include "server/schedule/process.h"

struct shares {
    struct workforce *workforce;
    unsigned cpus;
    struct list active; /* users who have run something in the last second */
    uv_timer_t timer;
    uint64_t measured_at;
};

void shares_init(struct shares *shares, struct workforce *workforce);
void shares_close(struct shares *shares);

/* A task of this user's is starting. */
void shares_note_use(struct shares *shares, struct user *user, uint64_t now);
