/*
 * Requests and their replies, for any number of threads and without one of the library's own.
 * Whichever thread is waiting reads the socket for all; the others sleep until it has.
 *
 * The caller holds the client's lock. Each call that waits lets go of it meanwhile.
 */
#pragma once

#include <pthread.h>

#include "base/list.h"
#include "npuclient.h"
#include "proto/npud.pb-c.h"
#include "wire/channel.h"

enum {
    NO_TIMEOUT = -1
};

/* A request's claim to its reply. */
struct ticket {
    struct list in_exchange;
    uint32_t serial;    /* while it is in flight; else NO_SERIAL */
    bool is_for_anyone; /* exchange_wait_any() may take it */
    Wire__Reply *reply; /* once done; NULL if the connection was lost */
};

struct exchange {
    struct channel channel;
    uint32_t last_serial;
    struct list in_flight;
    struct list unclaimed; /* done, and for anyone */
    bool has_reader;
    pthread_cond_t reader_returned;
    struct error loss; /* STATUS_OK until the connection is lost */
    int poll_fd;       /* -1 until it is asked for; it watches the socket and `unclaimed_fd` */
    int unclaimed_fd;  /* an eventfd that is readable while any ticket is unclaimed */
};

/* Lets the application give up on a request that is taking long. */
struct stop_check {
    npu_stop_check *should_stop; /* or NULL */
    void *context;
};

void exchange_init(struct exchange *exchange);
void exchange_release(struct exchange *exchange);
void ticket_init(struct ticket *ticket);

/* Fails if the connection has been lost. */
MUST_USE enum status exchange_check(const npu_client *client, struct error *error);

/*
 * Sends a request, with whatever news was waiting to ride on it. `fds` may be NULL, and so may
 * `ticket`, for a request that has no reply. On success the ticket must be waited for.
 */
MUST_USE enum status exchange_send(npu_client *client, Wire__Request *request,
                                   const struct fd_list *fds, struct ticket *ticket,
                                   struct error *error);

/* Says whether the ticket is done. */
bool exchange_wait(npu_client *client, struct ticket *ticket, int timeout_ms,
                   struct stop_check stop);
struct ticket *exchange_wait_any(npu_client *client, int timeout_ms);
void exchange_cancel(npu_client *client, const struct ticket *ticket);

/* Gives a done ticket's status. `out_reply` is the caller's to free, on failure too, or NULL. */
MUST_USE enum status exchange_collect(npu_client *client, struct ticket *ticket,
                                      Wire__Reply **out_reply, struct error *error);

/* Sends, waits and collects. Running out of time ends the connection. */
MUST_USE enum status exchange_call(npu_client *client, Wire__Request *request,
                                   const struct fd_list *fds, int timeout_ms,
                                   Wire__Reply **out_reply, struct error *error);

MUST_USE enum status exchange_open_poll_fd(struct exchange *exchange, struct error *error);
