#include "server/port.h"

#include <sys/socket.h>

enum {
    TURN_NS = 1000000 /* after which a port takes no more frames until the others have had a turn */
};

static void on_ready(uv_poll_t *poll, int result, int events);
static void on_next_turn(uv_idle_t *idle);

static bool is_backed_up(const struct port *port)
{
    return port->type->max_backlog && channel_output_size(&port->channel) > port->type->max_backlog;
}

/* libuv makes a system call at every change, so it hears only of real ones. */
static void watch(struct port *port)
{
    int events = (is_backed_up(port) || port->has_untaken ? 0 : UV_READABLE) |
                 (channel_has_output(&port->channel) ? UV_WRITABLE : 0);

    if (events != port->events)
        uv_poll_start(&port->poll, events, on_ready);
    port->events = events;
    if (port->has_untaken && !is_backed_up(port))
        uv_idle_start(&port->next_turn, on_next_turn);
    else
        uv_idle_stop(&port->next_turn);
}

static void flush(struct port *port)
{
    struct error error;

    /* The reading side then meets the end, and reports it from the loop. */
    if (channel_flush(&port->channel, &error) != STATUS_OK) {
        shutdown(port->channel.fd, SHUT_RDWR);
        channel_discard_output(&port->channel);
    }
    watch(port);
}

/* One read and a little time for each turn of the loop, so that no peer can keep it to itself. */
static enum status serve(struct port *port, int events, struct error *error)
{
    uint64_t deadline = uv_hrtime() + TURN_NS;
    bool is_exhausted = false;
    struct frame frame;

    if (events & UV_WRITABLE)
        flush(port);
    if (events & UV_READABLE)
        TRY(channel_fill(&port->channel, error));
    while (port_is_open(port) && !is_backed_up(port)) {
        TRY(channel_take(&port->channel, port->type->incoming, &frame, error));
        is_exhausted = !frame.message;
        if (is_exhausted)
            break;
        port->type->on_frame(port, &frame);
        frame_release(&frame);
        if (uv_hrtime() >= deadline)
            break;
    }
    if (port_is_open(port)) {
        port->has_untaken = !is_exhausted && channel_has_input(&port->channel);
        watch(port);
    }
    return STATUS_OK;
}

static void on_ready(uv_poll_t *poll, int result, int events)
{
    struct port *port = poll->data;
    struct error error;
    enum status status = result < 0
                             ? error_set(&error, STATUS_UNAVAILABLE, "the connection was reset")
                             : serve(port, events, &error);

    if (status != STATUS_OK) {
        port->type->on_broken(port, &error);
        port_close(port);
    } else if (port->type->on_settled) {
        port->type->on_settled(port);
    }
}

static void on_next_turn(uv_idle_t *idle)
{
    struct port *port = idle->data;

    on_ready(&port->poll, 0, 0);
}

enum status port_open(struct port *port, const struct port_type *type, uv_loop_t *loop,
                      int socket_fd, struct error *error)
{
    *port = (struct port){
        .type = type,
        .channel = {.fd = socket_fd, .max_fds_in = type->max_fds_in, .close_fd = type->close_fd},
        .poll.data = port,
        .next_turn.data = port,
        .open_handles = 2};

    int result = uv_poll_init(loop, &port->poll, socket_fd);
    if (result < 0) {
        channel_close(&port->channel);
        return error_set(error, STATUS_UNAVAILABLE, "cannot watch a socket: %s",
                         uv_strerror(result));
    }
    uv_idle_init(loop, &port->next_turn);
    watch(port);
    return STATUS_OK;
}

enum status port_send(struct port *port, uint32_t serial, const ProtobufCMessage *message,
                      const struct fd_list *attached, struct error *error)
{
    if (port_is_open(port)) {
        TRY(channel_queue(&port->channel, serial, message, attached, error));
        flush(port);
    }
    return STATUS_OK;
}

static void on_handle_closed(uv_handle_t *handle)
{
    struct port *port = handle->data;

    if (--port->open_handles == 0)
        port->type->on_closed(port);
}

void port_close(struct port *port)
{
    if (!port_is_open(port))
        return;
    uv_close((uv_handle_t *)&port->poll, on_handle_closed);
    uv_close((uv_handle_t *)&port->next_turn, on_handle_closed);
    channel_close(&port->channel);
}

bool port_is_open(const struct port *port)
{
    return port->channel.fd >= 0;
}
