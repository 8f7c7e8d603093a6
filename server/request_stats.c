/* The daemon's state as a list of named values, so that clients need no change to show a new one.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "server/requests.h"

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

struct stat_row {
    const char *name;
    const char *text; /* NULL for a number */
    uint64_t number;
    bool is_unknown;
};

static size_t count_clients(const struct server *server)
{
    size_t count = 0;

    for (const struct list *at = server->clients.next; at != &server->clients; at = at->next)
        count++;
    return count;
}

void handle_stats(struct client *client)
{
    const struct server *server = client->server;
    const struct workforce *workforce = &server->pool.workforce;
    const struct stat_row rows[] = {
        {"version", .text = PACKAGE_VERSION},
        {"protocol", .number = PROTOCOL_VERSION},
        {"pid", .number = getpid()},
        {"uptime_seconds", .number = (uv_hrtime() - server->started) / NANOSECONDS_PER_SECOND},
        {"mode", .text = server->is_private ? "private" : "shared"},
        {"clients", .number = count_clients(server)},
        {"workers", .number = workforce->count},
        {"workers_busy", .number = pool_count_busy(&server->pool)},
        {"worker_deaths", .number = workforce->deaths},
        {"isa", .text = workforce->isa, .is_unknown = !workforce->isa[0]},
        {"threads", .number = workforce->threads, .is_unknown = !workforce->isa[0]},
        {"cache_entries", .number = server->cache.count},
        {"cache_bytes", .number = server->cache.size},
        {"cache_hits", .number = server->cache.hits},
        {"cache_misses", .number = server->cache.misses},
        {"launches", .number = server->launches},
        {"launches_failed", .number = server->launches_failed},
    };
    char digits[COUNT_OF(rows)][sizeof "18446744073709551615"];
    Wire__Stat values[COUNT_OF(rows)], *known[COUNT_OF(rows)];
    Wire__Stats stats = WIRE__STATS__INIT;
    Wire__Reply reply = WIRE__REPLY__INIT;

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        snprintf(digits[i], sizeof digits[i], "%" PRIu64, rows[i].number);
        wire__stat__init(&values[i]);
        values[i].name = (char *)rows[i].name;
        values[i].value = rows[i].text ? (char *)rows[i].text : digits[i];
        values[i].is_number = !rows[i].text;
        if (!rows[i].is_unknown)
            known[stats.n_values++] = &values[i];
    }
    stats.values = known;
    reply.stats = &stats;
    client_reply(client, &reply);
}
