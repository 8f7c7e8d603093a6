/* A worker's claim on the host's cores, and how much of them it has had. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Set `pid`, and zero the rest. */
struct priority {
    pid_t pid;
    pid_t *threads;
    size_t thread_count;
    bool is_lowered, is_stopped;
    uint64_t cpu_ns; /* when last taken */
};

/* Without them, the worker is held back by stopping it. */
void priority_set_threads(struct priority *priority, const int32_t *ids, size_t count);
void priority_release(struct priority *priority);

/* The CPU time that it has used since the last call. */
uint64_t priority_take_cpu_time(struct priority *priority);

/*
 * Moves it to the idle scheduling class. Coming back from there takes a privilege; a daemon that
 * lacks it stops the worker instead, for as long as `is_anyone_waiting`.
 */
void priority_hold_back(struct priority *priority, bool is_anyone_waiting);
void priority_restore(struct priority *priority);
