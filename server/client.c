#include "server/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "server/requests.h"
#include "wire/message.h"

/* ---- Ending ---- */

static void after_close(uv_fs_t *request)
{
    uv_fs_req_cleanup(request);
    free(request);
}

/* The last close of a memfd frees its pages, which for gigabytes would stall the loop. */
static void close_off_loop(struct region *region)
{
    uv_fs_t *request = malloc(sizeof *request);

    if (request)
        uv_fs_close(uv_default_loop(), request, region->fd, after_close);
    else
        close(region->fd);
}

void client_leave_home(struct client *client)
{
    struct worker *home = pool_find(&client->server->pool, client->home);
    Wire__Order order = WIRE__ORDER__INIT;
    struct error error;

    client->home = 0;
    order.body_case = WIRE__ORDER__BODY_FORGET_SPACE;
    order.forget_space = client->id;
    if (home && worker_send(home, &order, NULL, &error) != STATUS_OK)
        worker_dismiss(home);
}

static void free_if_unused(struct client *client)
{
    if (!client->port_is_gone || client->task)
        return;
    client_leave_home(client);
    space_release(&client->space);
    kernel_table_release(&client->kernels);
    message_free(client->request);
    free(client);
}

static void on_port_closed(struct port *port)
{
    struct client *client = CONTAINER_OF(port, struct client, port);

    client->port_is_gone = true;
    free_if_unused(client);
}

void client_close(struct client *client)
{
    if (list_is_empty(&client->in_server))
        return;
    list_remove(&client->in_server);
    port_close(&client->port);
    if (client->task)
        pool_cancel(client->task);
    if (client->server->is_private)
        server_stop(client->server);
}

static void drop(struct client *client, const char *reason)
{
    log_warning("dropping process %d of uid %u: %s", client->peer.pid, client->peer.uid, reason);
    client_close(client);
}

static void on_port_broken(struct port *port, const struct error *error)
{
    struct client *client = CONTAINER_OF(port, struct client, port);

    if (error->status == STATUS_UNAVAILABLE)
        client_close(client);
    else
        drop(client, error->message);
}

/* ---- Answering ---- */

static void send_reply(struct client *client, Wire__Reply *reply)
{
    struct error error;

    client->task = NULL;
    if (port_send(&client->port, client->serial, &reply->base, NULL, &error) != STATUS_OK)
        drop(client, error.message);
    message_free(client->request);
    client->request = NULL;
}

static void send_failure(struct client *client, struct error *error)
{
    Wire__Failure failure = failure_from_error(error);
    Wire__Reply reply = WIRE__REPLY__INIT;

    reply.failure = &failure;
    send_reply(client, &reply);
}

void client_reply(struct client *client, Wire__Reply *reply)
{
    send_reply(client, reply);
    free_if_unused(client);
}

void client_fail(struct client *client, struct error *error)
{
    send_failure(client, error);
    free_if_unused(client);
}

/* ---- Requests ---- */

static enum status handle_hello(struct client *client, const Wire__Hello *hello,
                                struct error *error)
{
    Wire__Reply reply = WIRE__REPLY__INIT;

    if (hello->protocol != PROTOCOL_VERSION)
        return error_set(error, STATUS_REFUSED,
                         "the client speaks protocol version %u, but npud %s speaks version %d",
                         hello->protocol, PACKAGE_VERSION, PROTOCOL_VERSION);
    client->has_greeted = true;
    send_reply(client, &reply);
    return STATUS_OK;
}

/* Fails if the connection cannot go on. Otherwise the request has been answered, or will be. */
static enum status handle(struct client *client, struct fd_list *attached, struct error *error)
{
    Wire__Request *request = client->request;
    bool is_launch = request->body_case == WIRE__REQUEST__BODY_LAUNCH;

    if ((request->body_case == WIRE__REQUEST__BODY_HELLO) == client->has_greeted)
        return error_set(error, STATUS_BAD_INPUT, "a connection starts with one Hello");
    for (size_t i = 0; i < request->n_released_kernels; i++)
        TRY(kernel_table_remove(&client->kernels, request->released_kernels[i], error));
    TRY(space_apply(&client->space, is_launch ? request->launch->changes : NULL, attached, error));

    switch (request->body_case) {
    case WIRE__REQUEST__BODY_HELLO:
        return handle_hello(client, request->hello, error);
    case WIRE__REQUEST__BODY_COMPILE:
        handle_compile(client, request->compile);
        break;
    case WIRE__REQUEST__BODY_LAUNCH:
        handle_launch(client, request->launch);
        break;
    case WIRE__REQUEST__BODY_STATS:
        handle_stats(client);
        break;
    case WIRE__REQUEST__BODY_CHIP:
        handle_chip(client, request->chip);
        break;
    default:
        error_set(error, STATUS_REFUSED, "npud %s does not know this request", PACKAGE_VERSION);
        send_failure(client, error);
    }
    return STATUS_OK;
}

static void on_request(struct port *port, struct frame *frame)
{
    struct client *client = CONTAINER_OF(port, struct client, port);
    const Wire__Request *request = frame->message;
    struct error error;

    if (request->body_case == WIRE__REQUEST__BODY_CANCEL && client->has_greeted) {
        if (client->task && !client->task->is_cancelled)
            pool_cancel(client->task);
        return;
    }
    /* This also bounds what a client that never reads can make the daemon hold. */
    if (client->request || channel_has_output(&port->channel)) {
        drop(client, "it sent a request before it had read the last reply");
        return;
    }
    client->request = frame->message;
    client->serial = frame->serial;
    frame->message = NULL;
    if (handle(client, &frame->attached, &error) != STATUS_OK) {
        send_failure(client, &error);
        drop(client, error.message);
    }
}

/* ---- Starting ---- */

static const struct port_type client_port = {
    .incoming = &wire__request__descriptor,
    .on_frame = on_request,
    .on_broken = on_port_broken,
    .on_closed = on_port_closed,
};

enum status client_open(struct server *server, int socket_fd, struct error *error)
{
    struct client *client = malloc(sizeof *client);
    struct ucred peer;
    socklen_t peer_size = sizeof peer;

    if (!client || getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) != 0) {
        error_set(error, STATUS_UNAVAILABLE, "cannot take on a client: %s", strerror(errno));
        close(socket_fd);
        free(client);
        return STATUS_UNAVAILABLE;
    }
    *client = (struct client){.server = server,
                              .id = ++server->last_client_id,
                              .peer = peer,
                              .space.on_close = close_off_loop};
    if (port_open(&client->port, &client_port, server->loop, socket_fd, error) != STATUS_OK) {
        free(client);
        return error->status;
    }
    list_append(&server->clients, &client->in_server);
    return STATUS_OK;
}
