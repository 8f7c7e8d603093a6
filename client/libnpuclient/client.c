#include "client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "endpoint.h"
#include "outcome.h"
#include "wire/address.h"
#include "wire/message.h"

enum {
    NO_TIMEOUT = -1,
    STOP_CHECK_INTERVAL_MS = 50,
};

const char *npu_version(void)
{
    return PACKAGE_VERSION;
}

/* Comes before any lock: in a forked child, a lock may be held by a thread that is not there. */
static enum status check_owner(const npu_client *client, struct error *error)
{
    if (client->owner != getpid())
        return error_set(error, STATUS_UNAVAILABLE,
                         "this connection to npud belongs to the process that this one was forked "
                         "from; connect again");
    return STATUS_OK;
}

/* ---- Requests ---- */

/* shutdown() tells the daemon even if a forked child still has the socket. */
static void hang_up(npu_client *client)
{
    if (client->channel.fd >= 0)
        shutdown(client->channel.fd, SHUT_RDWR);
    channel_close(&client->channel);
}

static enum status lose_connection(npu_client *client, struct error *error)
{
    hang_up(client);
    error->status = STATUS_UNAVAILABLE;
    return error_prefix(error, "lost the connection to npud: ");
}

static enum status send_frame(npu_client *client, Wire__Request *request, const struct fd_list *fds,
                              struct error *error)
{
    request->released_kernels = (void *)client->released_kernels.data;
    request->n_released_kernels = client->released_kernels.size / sizeof(uint32_t);
    TRY(channel_queue(&client->channel, ++client->serial, &request->base, fds, error));
    buffer_clear(&client->released_kernels);
    return channel_flush(&client->channel, error) ? lose_connection(client, error) : STATUS_OK;
}

/* Only a launch needs the daemon to know the memory, so only a launch carries its changes. */
static enum status send_request(npu_client *client, Wire__Request *request, struct error *error)
{
    struct memory_news news;

    if (request->body_case != WIRE__REQUEST__BODY_LAUNCH || !memory_has_news(&client->memory))
        return send_frame(client, request, NULL, error);

    enum status status = memory_gather_news(&client->memory, &news, error);
    if (status == STATUS_OK) {
        request->launch->changes = &news.changes;
        status = send_frame(client, request, &news.fds, error);
        request->launch->changes = NULL;
    }
    if (status == STATUS_OK)
        memory_mark_announced(&client->memory);
    memory_news_release(&news);
    return status;
}

static enum status receive_reply(npu_client *client, int timeout_ms, Wire__Reply **out_reply,
                                 struct error *error)
{
    struct frame frame;

    if (channel_receive(&client->channel, &wire__reply__descriptor, timeout_ms, &frame, error))
        return lose_connection(client, error);
    if (frame.serial != client->serial || frame.attached.count > 0) {
        frame_release(&frame);
        client_bad_reply(error);
        return lose_connection(client, error);
    }
    *out_reply = frame.message;
    return failure_to_error((*out_reply)->failure, error);
}

static enum status send_cancel(npu_client *client, struct error *error)
{
    Wire__Request request = WIRE__REQUEST__INIT;
    Wire__Cancel cancel = WIRE__CANCEL__INIT;

    request.body_case = WIRE__REQUEST__BODY_CANCEL;
    request.cancel = &cancel;
    TRY(channel_queue(&client->channel, client->serial, &request.base, NULL, error));
    return channel_flush(&client->channel, error);
}

/* Returns once the reply has begun to arrive, or the request has been cancelled. */
static enum status wait_or_cancel(npu_client *client, struct stop_check stop, struct error *error)
{
    struct pollfd input = {.fd = client->channel.fd, .events = POLLIN};

    while (poll(&input, 1, STOP_CHECK_INTERVAL_MS) <= 0) {
        if (stop.should_stop(stop.context))
            return send_cancel(client, error);
    }
    return channel_fill(&client->channel, error);
}

static enum status exchange(npu_client *client, Wire__Request *request, int timeout_ms,
                            struct stop_check stop, Wire__Reply **out_reply, struct error *error)
{
    if (client->channel.fd < 0)
        return error_set(error, STATUS_UNAVAILABLE, "the connection to npud was lost earlier");

    pthread_mutex_lock(&client->state_lock);
    enum status status = send_request(client, request, error);
    pthread_mutex_unlock(&client->state_lock);
    if (status == STATUS_OK && stop.should_stop && wait_or_cancel(client, stop, error))
        return lose_connection(client, error);
    return status == STATUS_OK ? receive_reply(client, timeout_ms, out_reply, error) : status;
}

enum status client_call(npu_client *client, Wire__Request *request, Wire__Reply **out_reply,
                        struct error *error)
{
    return client_call_stoppable(client, request, (struct stop_check){0}, out_reply, error);
}

enum status client_call_stoppable(npu_client *client, Wire__Request *request,
                                  struct stop_check stop, Wire__Reply **out_reply,
                                  struct error *error)
{
    *out_reply = NULL;
    TRY(check_owner(client, error));
    pthread_mutex_lock(&client->call_lock);
    enum status status = exchange(client, request, NO_TIMEOUT, stop, out_reply, error);
    pthread_mutex_unlock(&client->call_lock);
    return status;
}

enum status client_bad_reply(struct error *error)
{
    return error_set(error, STATUS_UNAVAILABLE, "npud's reply does not fit the request");
}

/* Should memory run out here, the daemon merely keeps the kernel until the client leaves. */
void client_release_kernel(npu_client *client, uint32_t handle)
{
    if (client->owner != getpid())
        return;
    pthread_mutex_lock(&client->state_lock);
    buffer_append(&client->released_kernels, &handle, sizeof handle);
    pthread_mutex_unlock(&client->state_lock);
}

/* ---- Connecting ---- */

static enum status greet(npu_client *client, int timeout_ms, struct error *error)
{
    Wire__Request request = WIRE__REQUEST__INIT;
    Wire__Hello hello = WIRE__HELLO__INIT;
    Wire__Reply *reply = NULL;

    hello.protocol = PROTOCOL_VERSION;
    request.body_case = WIRE__REQUEST__BODY_HELLO;
    request.hello = &hello;
    enum status status =
        exchange(client, &request, timeout_ms, (struct stop_check){0}, &reply, error);
    message_free(reply);
    return status;
}

/* With no path, starts a private daemon. */
static enum status open_channel(npu_client *client, const char *path, struct error *error)
{
    if (!path) {
        TRY(endpoint_start_private(&client->channel.fd, &client->private_daemon, error));
        return greet(client, NO_TIMEOUT, error);
    }
    TRY(endpoint_connect(path, &client->channel.fd, error));
    return greet(client, ANSWER_TIMEOUT_MS, error) ? error_prefix(error, "%s: ", path) : STATUS_OK;
}

static enum status create_client(const char *path, npu_client **out_client, struct error *error)
{
    npu_client *client = malloc(sizeof *client);

    *out_client = NULL;
    if (!client)
        return error_out_of_memory(error);
    *client = (npu_client){.owner = getpid(),
                           .call_lock = PTHREAD_MUTEX_INITIALIZER,
                           .channel.fd = -1,
                           .state_lock = PTHREAD_MUTEX_INITIALIZER};
    memory_init(&client->memory);

    enum status status = open_channel(client, path, error);
    if (status == STATUS_OK)
        *out_client = client;
    else
        npu_disconnect(client);
    return status;
}

npu_status npu_connect(const char *socket_path, npu_client **out_client)
{
    const char *path = endpoint_choose(socket_path, SYSTEM_SOCKET_PATH);

    return public_status(create_client(path, out_client, thread_error()));
}

npu_status npu_connect_private(npu_client **out_client)
{
    return public_status(create_client(NULL, out_client, thread_error()));
}

void npu_disconnect(npu_client *client)
{
    if (!client)
        return;
    if (client->owner == getpid()) {
        hang_up(client);
        while (client->private_daemon > 0 && waitpid(client->private_daemon, NULL, 0) < 0 &&
               errno == EINTR)
            continue;
    }
    channel_close(&client->channel);
    memory_release(&client->memory);
    buffer_release(&client->released_kernels);
    free(client);
}

/* ---- Device memory ---- */

npu_status npu_alloc(npu_client *client, unsigned device, size_t size, void **out_memory)
{
    struct error *error = thread_error();
    enum status status = check_owner(client, error);

    *out_memory = NULL;
    if (status == STATUS_OK) {
        pthread_mutex_lock(&client->state_lock);
        status = memory_allocate(&client->memory, device, size, out_memory, error);
        pthread_mutex_unlock(&client->state_lock);
    }
    return public_status(status);
}

npu_status npu_free(npu_client *client, void *memory)
{
    if (!memory)
        return NPU_OK;

    struct error *error = thread_error();
    enum status status = check_owner(client, error);
    if (status == STATUS_OK) {
        pthread_mutex_lock(&client->state_lock);
        status = memory_free(&client->memory, memory, error);
        pthread_mutex_unlock(&client->state_lock);
    }
    return public_status(status);
}
