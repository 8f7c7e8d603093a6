/* A channel driven by the event loop. Its callbacks come from the loop, never from these calls. */
#pragma once

#include <uv.h>

#include "wire/channel.h"

struct port;

struct port_type {
    const ProtobufCMessageDescriptor *incoming;

    /* No frame is taken while more than this waits to be sent; 0 for no limit. */
    size_t max_backlog;

    /* As in a channel. */
    size_t max_fds_in;
    fd_closer *close_fd;

    /* The frame is released afterwards, less what the callback took from it. */
    void (*on_frame)(struct port *port, struct frame *frame);

    /* The port has done what the socket allowed, and its buffers may have changed. May be NULL. */
    void (*on_settled)(struct port *port);

    /* The peer left or broke the rules. The port closes afterwards. */
    void (*on_broken)(struct port *port, const struct error *error);

    /* The last callback, after which the port's memory may be freed. */
    void (*on_closed)(struct port *port);
};

struct port {
    const struct port_type *type;
    struct channel channel;
    uv_poll_t poll;
    int events; /* that are being polled for */

    bool has_untaken;    /* its last turn ended early, so nothing more is read for now */
    uv_idle_t next_turn; /* for what is untaken, of which the socket will give no sign */
    unsigned open_handles;
};

/* Takes the socket, on failure too, when no callback will come. */
MUST_USE enum status port_open(struct port *port, const struct port_type *type, uv_loop_t *loop,
                               int socket_fd, struct error *error);

/* Fails only if the frame cannot be queued; a peer that has gone is reported by on_broken. */
MUST_USE enum status port_send(struct port *port, uint32_t serial, const ProtobufCMessage *message,
                               const struct fd_list *attached, struct error *error);

/* Drops what has not been sent. Closing twice is harmless. */
void port_close(struct port *port);
bool port_is_open(const struct port *port);
