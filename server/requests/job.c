#include "server/requests/job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "wire/message.h"

static enum status admit(const struct client *client, size_t size, struct error *error)
{
    int64_t limit = client->server->settings.user_queue;

    if (client->server->state != SERVER_SERVING)
        return error_set(error, STATUS_REFUSED, "npud is stopping, and takes no new work");
    if (client->user->jobs >= limit)
        return error_set(error, STATUS_REFUSED,
                         "uid %u is at its limit of %" PRId64 " requests in flight (user_queue)",
                         client->user->uid, limit);
    return client_check_buffers(client, size, error);
}

void *job_create(const struct call *call, const struct job_type *type, size_t size,
                 struct error *error)
{
    struct client *client = call->client;

    if (admit(client, size + call->frame->memory, error) != STATUS_OK)
        return NULL;
    struct job *job = calloc(1, size);
    if (!job) {
        error_out_of_memory(error);
        return NULL;
    }
    *job = (struct job){.type = type,
                        .client = client,
                        .id = ++client->server->last_job_id,
                        .serial = call->frame->serial,
                        .received = uv_now(client->server->loop),
                        .request = call->request,
                        .size = size + call->frame->memory};
    call->frame->message = NULL;
    list_append(&client->jobs, &job->in_client);
    client->user->jobs++;
    client->user->buffer_bytes += job->size;
    return job;
}

void job_cancel(struct job *job)
{
    if (job->is_cancelled)
        return;
    job->is_cancelled = true;
    job->type->cancel(job);
}

static void job_free(struct job *job)
{
    struct client *client = job->client;

    list_remove(&job->in_client);
    client->user->jobs--;
    client->user->buffer_bytes -= job->size;
    message_free(job->request);
    free(job);
    client_free_if_unused(client);
}

void job_reply(struct job *job, Wire__Reply *reply)
{
    client_reply(job->client, job->serial, reply);
    job_free(job);
}

void job_fail(struct job *job, struct error *error)
{
    client_fail(job->client, job->serial, error);
    job_free(job);
}
