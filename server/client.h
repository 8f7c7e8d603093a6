/* One connection: who it is, what it owns, and its one request in flight. */
#pragma once

#include "server/kernels.h"
#include "server/port.h"
#include "server/server.h"
#include "server/space.h"

struct client {
    struct server *server;
    struct list in_server; /* until it is closed */
    uint64_t id;
    struct ucred peer;

    struct port port;
    bool port_is_gone;
    bool has_greeted;

    Wire__Request *request; /* until it is answered */
    uint32_t serial;
    struct task *task; /* that works on the request, or NULL; the client outlives it */

    struct kernel_table kernels;
    struct space space;
    uint64_t home; /* the id of the worker that has a copy of the space, or 0 */
};

/* Takes the socket, on failure too. */
MUST_USE enum status client_open(struct server *server, int socket_fd, struct error *error);

/* Hangs up, and cancels its task. It frees itself later. */
void client_close(struct client *client);

/* Answer the request, and end the client's task. The client may be gone on return. */
void client_reply(struct client *client, Wire__Reply *reply);
void client_fail(struct client *client, struct error *error);

/* Tells the worker that has the client's memory to unmap it. */
void client_leave_home(struct client *client);
