/* What a client can send: frames, in two reads, and the changes to its memory that they ask for. */
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "server/space.h"
#include "tests/fuzz/fuzz.h"
#include "wire/message.h"

enum {
    MAX_INPUT_BYTES = 64 << 10 /* fits in the socket */
};

static void keep_file(struct region *region)
{
    (void)region;
}

static enum status apply(struct space *space, Wire__Request *request, struct error *error)
{
    Wire__MemoryChanges opening = WIRE__MEMORY_CHANGES__INIT;

    TRY(space_apply(space, request->changes, &(struct fd_list){0}, error));
    if (request->body_case != WIRE__REQUEST__BODY_RESERVE || !request->reserve->region)
        return STATUS_OK;
    opening.opened = &request->reserve->region;
    opening.n_opened = 1;
    return space_apply(space, &opening, &(struct fd_list){1, {-1}}, error);
}

/* A worker must accept whatever the daemon has. */
static void check_snapshot(const struct space *space)
{
    struct space copy = {.on_close = keep_file};
    struct arena arena = {0};
    Wire__MemoryChanges *whole = space_snapshot(space, &arena);
    struct fd_list files;
    struct error error;

    space_lend_files(space, whole, &files);
    REQUIRE(space_apply(&copy, whole, &files, &error) == STATUS_OK);
    REQUIRE(copy.allocation_count == space->allocation_count &&
            copy.region_bytes == space->region_bytes);
    for (size_t place = 0; place < DEVICE_PLACES; place++)
        REQUIRE(copy.devices[place].bytes == space->devices[place].bytes);
    space_release(&copy);
    arena_release(&arena);
}

static enum status serve(struct channel *channel, struct space *space, struct error *error)
{
    struct frame frame;

    for (int pending = 0; ioctl(channel->fd, FIONREAD, &pending) == 0 && pending > 0;)
        TRY(channel_fill(channel, error));
    for (;;) {
        TRY(channel_take(channel, &wire__request__descriptor, &frame, error));
        if (!frame.message)
            return STATUS_OK;
        enum status status = apply(space, frame.message, error);
        frame_release(&frame);
        TRY(status);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct space space = {.on_close = keep_file};
    enum status status = STATUS_OK;
    struct error error;
    int ends[2];

    if (size > MAX_INPUT_BYTES)
        return 0;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    struct channel channel = {.fd = ends[0], .may_lose_fds = size % 2};

    for (size_t from = 0, to = size / 3; status == STATUS_OK && from < size; from = to, to = size) {
        REQUIRE(write(ends[1], data + from, to - from) == (ssize_t)(to - from));
        status = serve(&channel, &space, &error);
    }
    if (status == STATUS_OK)
        check_snapshot(&space);
    space_release(&space);
    channel_close(&channel);
    close(ends[1]);
    return 0;
}
