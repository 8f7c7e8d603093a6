/* What the daemon keeps for each uid: what it holds now, against its limits, and what it has used.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/list.h"
#include "base/macros.h"

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)
#define NANOSECONDS_PER_MS UINT64_C(1000000)

struct user {
    uid_t uid;
    struct list in_server;

    /* Held now. */
    int64_t connections, jobs, busy_workers, busy_devices, regions;
    uint64_t memory_bytes; /* of its regions */
    uint64_t buffer_bytes; /* of the daemon's own memory */

    /* Since the daemon started. */
    uint64_t launches, compiles, refusals, busy_ns;
    uint64_t cache_clears; /* that took its entries */

    /* For the pool's choice of who goes next. */
    struct list queue;      /* tasks that need only a worker and a device */
    struct list in_waiting; /* while it has any */
    double recent_ns;       /* time in workers, which fades, as of `recent_at` */
    uint64_t recent_at;

    /* For the sharing of cores. */
    struct list in_active;
    uint64_t active_at;
    double cores; /* in use, lately */

    /* So that a user cannot flood the log. */
    uint64_t log_window_at;
    unsigned log_lines;
};

/* A user's record lasts as long as the daemon. NULL if memory ran out. */
struct user *users_find_or_add(struct list *users, uid_t uid);
void users_release(struct list *users);

/* Times are by uv_hrtime(). */
void user_add_time(struct user *user, uint64_t ns, uint64_t now);
double user_recent_time(const struct user *user, uint64_t now);

/* Warns of what this user did, unless it has had its lines for the minute. */
void user_warn(struct user *user, const char *format, ...) PRINTF_LIKE(2, 3);
