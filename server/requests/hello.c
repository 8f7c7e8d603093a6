/* The first request: agree on the protocol, the client's devices, and how tensors travel. */
#include "server/requests/requests.h"

static enum status choose_devices(struct client *client, const Wire__Hello *hello,
                                  struct error *error)
{
    struct devices *pool = &client->server->pool.devices;
    size_t count = hello->n_visible_devices ? hello->n_visible_devices : pool->count;
    device_set chosen = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t id = hello->n_visible_devices ? hello->visible_devices[i] : i;

        if (id >= pool->count)
            return error_set(error, STATUS_BAD_INPUT,
                             "ASCEND_RT_VISIBLE_DEVICES names device %u, but npud has 0 to %zu", id,
                             pool->count - 1);
        if (chosen & device_bit(&pool->items[id]))
            return error_set(error, STATUS_BAD_INPUT,
                             "ASCEND_RT_VISIBLE_DEVICES names device %u twice", id);
        chosen |= device_bit(&pool->items[id]);
        client->devices[client->device_count++] = &pool->items[id];
    }
    return STATUS_OK;
}

static enum status send_welcome(const struct call *call)
{
    const struct client *client = call->client;
    Wire__Device devices[MAX_DEVICES], *pointers[MAX_DEVICES];
    Wire__Welcome welcome = WIRE__WELCOME__INIT;
    Wire__Reply reply = WIRE__REPLY__INIT;

    for (size_t i = 0; i < client->device_count; i++) {
        const struct device *device = client->devices[i];

        wire__device__init(&devices[i]);
        devices[i].id = device->id;
        devices[i].soc = (char *)(device->soc ? device->soc->name : "");
        devices[i].memory_bytes = device->memory_bytes;
        pointers[i] = &devices[i];
    }
    welcome.devices = pointers;
    welcome.n_devices = client->device_count;
    welcome.must_copy = client->must_copy;
    reply.welcome = &welcome;
    return call_reply(call, &reply);
}

enum status handle_hello(const struct call *call, struct error *error)
{
    const Wire__Hello *hello = call->request->hello;
    struct client *client = call->client;

    if (hello->protocol != PROTOCOL_VERSION)
        return error_set(error, STATUS_REFUSED,
                         "the client speaks protocol version %u, but npud %s speaks version %d",
                         hello->protocol, PACKAGE_VERSION, PROTOCOL_VERSION);
    TRY(choose_devices(client, hello, error));
    client->has_greeted = true;
    client->must_copy = call->frame->attached.count == 0;
    client->port.channel.may_lose_fds = false;
    return send_welcome(call);
}
