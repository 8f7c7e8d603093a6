/* What the daemon does for each kind of request. */
#pragma once

#include "server/requests/job.h"

/* Fails if the connection cannot go on. Otherwise the request has been answered, or will be. */
MUST_USE enum status request_serve(struct client *client, struct frame *frame, struct error *error);

/* On success, a handler has sent its reply or made a job. Its failure becomes the reply. */
typedef enum status request_handler(const struct call *call, struct error *error);

request_handler handle_hello, handle_chip, handle_compile, handle_launch, handle_cancel;
request_handler handle_reserve, handle_write, handle_read, handle_table, handle_control;

/* Sends the reply, which may be NULL if there is nothing to say, and returns STATUS_OK. */
enum status call_reply(const struct call *call, Wire__Reply *reply);

/* An empty name is the default chip, or that of the client's first device if none can be that. */
MUST_USE enum status client_find_soc(const struct client *client, const char *name,
                                     const struct soc **out_soc, struct error *error);

/* Borrows the chip's name. */
Wire__Chip chip_from_soc(const struct soc *soc);
