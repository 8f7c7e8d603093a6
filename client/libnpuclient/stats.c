#include <string.h>

#include "client.h"
#include "outcome.h"
#include "wire/message.h"

/* The handle is the message itself. */
struct npu_stats {
    Wire__Stats wire;
};

npu_status npu_stats_fetch(npu_client *client, npu_stats **out_stats)
{
    struct error *error = thread_error();
    Wire__Request request = WIRE__REQUEST__INIT;
    Wire__StatsQuery query = WIRE__STATS_QUERY__INIT;
    Wire__Reply *reply;

    request.body_case = WIRE__REQUEST__BODY_STATS;
    request.stats = &query;
    *out_stats = NULL;
    enum status status = client_call(client, &request, &reply, error);
    if (status == STATUS_OK && !reply->stats)
        status = client_bad_reply(error);
    if (status == STATUS_OK) {
        *out_stats = (npu_stats *)reply->stats;
        reply->stats = NULL;
    }
    message_free(reply);
    return public_status(status);
}

void npu_stats_free(npu_stats *stats)
{
    message_free(stats);
}

size_t npu_stats_count(const npu_stats *stats)
{
    return stats->wire.n_values;
}

const char *npu_stats_name(const npu_stats *stats, size_t index)
{
    return index < stats->wire.n_values ? stats->wire.values[index]->name : NULL;
}

const char *npu_stats_value(const npu_stats *stats, size_t index)
{
    return index < stats->wire.n_values ? stats->wire.values[index]->value : NULL;
}

bool npu_stats_is_number(const npu_stats *stats, size_t index)
{
    return index < stats->wire.n_values && stats->wire.values[index]->is_number;
}

const char *npu_stats_find(const npu_stats *stats, const char *name)
{
    for (size_t i = 0; i < stats->wire.n_values; i++) {
        if (strcmp(stats->wire.values[i]->name, name) == 0)
            return stats->wire.values[i]->value;
    }
    return NULL;
}
