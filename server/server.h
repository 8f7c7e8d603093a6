/* The daemon: one event loop that never parses a kernel, touches a tensor or waits for a disk. */
#pragma once

#include "server/cache/cache.h"
#include "server/listener.h"
#include "server/pool.h"
#include "server/settings.h"
#include "soc/soc.h"

struct server {
    uv_loop_t *loop;
    const struct settings *settings;
    bool is_private; /* serves the one client that started it, and ends with it */
    bool is_stopping;
    uv_signal_t stop_signals[2];
    struct listener listener;

    struct soc_catalog socs;
    struct cache cache;
    struct pool pool;
    struct list clients;
    uint64_t last_client_id;

    uint64_t started; /* by uv_hrtime() */
    uint64_t launches, launches_failed;
};

/* Serves until it is stopped, and returns with everything freed. */
MUST_USE enum status server_run(const struct settings *settings, bool is_private,
                                struct error *error);

/* Drops the clients and their work. The loop ends once workers and cache writes have. */
void server_stop(struct server *server);
