/* A request that takes time. Each kind starts its own state with a job. */
#pragma once

#include "server/clients/client.h"

/* A request as it arrives. */
struct call {
    struct client *client;
    struct frame *frame;
    Wire__Request *request;
};

struct job;

/* What `npuctl jobs` shows. */
struct job_view {
    const char *kernel;      /* or NULL */
    const struct task *task; /* or NULL */
};

struct job_type {
    const char *name;
    void (*cancel)(struct job *job);                /* may end the job */
    struct job_view (*view)(const struct job *job); /* may be NULL */
};

struct job {
    const struct job_type *type;
    struct client *client;
    struct list in_client;
    uint64_t id;
    uint32_t serial;
    bool is_cancelled;
    uint64_t received; /* by uv_now() */
    Wire__Request *request;
    size_t size; /* that counts against its user's buffers */
};

/* Takes the request, unless a limit refuses it. Returns `size` zeroed bytes that start with a job.
 */
MUST_USE void *job_create(const struct call *call, const struct job_type *type, size_t size,
                          struct error *error);

void job_cancel(struct job *job);

/* These answer the request and free the job. Its client may be gone on return. */
void job_reply(struct job *job, Wire__Reply *reply);
void job_fail(struct job *job, struct error *error);
