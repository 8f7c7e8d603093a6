/* A connection, as the rest of the library sees it. */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "memory.h"
#include "npuclient.h"

struct npu_client {
    pid_t owner;          /* the process that connected */
    pid_t private_daemon; /* or 0 */

    pthread_mutex_t call_lock; /* held from a request to its reply */
    struct channel channel;    /* closed once it has failed */
    uint32_t serial;

    pthread_mutex_t state_lock; /* never held while waiting for a reply; comes after call_lock */
    struct memory memory;
    struct buffer released_kernels; /* handles that the daemon has yet to hear of */
};

/* Lets the application give up on a request that is taking long. */
struct stop_check {
    npu_stop_check *should_stop; /* or NULL */
    void *context;
};

/*
 * Sends a request, with whatever was waiting to ride on it, and returns the status of the reply.
 * `out_reply` is the caller's to free, on failure too; it is NULL if none came.
 */
MUST_USE enum status client_call(npu_client *client, Wire__Request *request,
                                 Wire__Reply **out_reply, struct error *error);

MUST_USE enum status client_call_stoppable(npu_client *client, Wire__Request *request,
                                           struct stop_check stop, Wire__Reply **out_reply,
                                           struct error *error);

/* For a reply that lacks what the request asked for. */
enum status client_bad_reply(struct error *error);

void client_release_kernel(npu_client *client, uint32_t handle);
