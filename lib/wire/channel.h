/*
 * Messages and descriptors over a Unix stream socket, blocking or not.
 *
 * A frame is three little-endian 32-bit words (the message's size, a serial number and a count of
 * descriptors), then the message. Descriptors arrive no later than their frame, and in order.
 *
 * A peer that has gone is STATUS_UNAVAILABLE, never SIGPIPE. One that breaks these rules is
 * STATUS_BAD_INPUT. After either, the channel can only be closed.
 */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "wire/protocol.h"

struct fd_list {
    size_t count;
    int fds[MAX_FRAME_FDS];
};

/* Stands in for close(). NULL is close() itself. */
typedef void fd_closer(int fd);

struct frame {
    uint32_t serial;
    void *message;
    size_t memory;           /* that the message takes */
    struct fd_list attached; /* whoever keeps one of these leaves -1 in its place */
    fd_closer *close_fd;
};

struct byte_queue {
    unsigned char *bytes;
    size_t head, tail, capacity;
};

/* Start with `{.fd = socket}`. The channel owns the socket. */
struct channel {
    int fd;
    struct byte_queue in, out;
    struct fd_list fds_in, fds_out;
    bool may_lose_fds; /* a frame none of whose descriptors came is taken without them */

    /* For a peer that is not trusted. */
    size_t max_fds_in;   /* that may wait for their frames; 0 for MAX_FRAME_FDS */
    fd_closer *close_fd; /* for the socket, and the descriptors that came through it */
};

void channel_close(struct channel *channel);

/*
 * Adds a frame to the output. `attached` may be NULL; the channel sends duplicates of them.
 * Fails with STATUS_REFUSED, leaving the channel as it was.
 */
MUST_USE enum status channel_queue(struct channel *channel, uint32_t serial,
                                   const ProtobufCMessage *message, const struct fd_list *attached,
                                   struct error *error);

/* Sends as much as the socket takes, which for a blocking one is everything. */
MUST_USE enum status channel_flush(struct channel *channel, struct error *error);
bool channel_has_output(const struct channel *channel);
size_t channel_output_size(const struct channel *channel);
void channel_discard_output(struct channel *channel);

/* Reads from the socket once. */
MUST_USE enum status channel_fill(struct channel *channel, struct error *error);

/* Whether anything that has been read is yet to be taken. */
bool channel_has_input(const struct channel *channel);

/* Takes the next frame that has been read. Its message is NULL if no whole one has. */
MUST_USE enum status channel_take(struct channel *channel, const ProtobufCMessageDescriptor *type,
                                  struct frame *out_frame, struct error *error);

/* Waits for the next frame: without limit if `timeout_ms` is negative. */
MUST_USE enum status channel_receive(struct channel *channel,
                                     const ProtobufCMessageDescriptor *type, int timeout_ms,
                                     struct frame *out_frame, struct error *error);

/* Frees the message, unless it was replaced by NULL, and closes the descriptors not kept. */
void frame_release(struct frame *frame);
