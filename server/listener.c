#include "server/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "wire/address.h"

enum {
    PAUSE_MS = 200,
    QUIET_MS = 60000,
    SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
};

static enum status fail_because(const struct listener *listener, const char *reason,
                                struct error *error)
{
    return error_set(error, STATUS_UNAVAILABLE, "cannot listen on %s: %s",
                     listener->address.sun_path, reason);
}

static bool is_file_at(int fd, const char *path)
{
    struct stat opened, named;

    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

/* Only the holder of the lock may replace the socket, so two daemons cannot both think they have.
 */
static enum status take_lock(struct listener *listener, struct error *error)
{
    snprintf(listener->lock_path, sizeof listener->lock_path, "%s.lock",
             listener->address.sun_path);
    for (;;) {
        int fd = open(listener->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

        if (fd < 0)
            return fail_because(listener, strerror(errno), error);
        if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
            fail_because(listener,
                         errno == EWOULDBLOCK ? "another npud is running there" : strerror(errno),
                         error);
            close(fd);
            return STATUS_UNAVAILABLE;
        }
        /* The last holder may have removed the file between our open and our lock. */
        if (is_file_at(fd, listener->lock_path)) {
            listener->lock_fd = fd;
            return STATUS_OK;
        }
        close(fd);
    }
}

static void drop_lock(const struct listener *listener)
{
    unlink(listener->lock_path);
    close(listener->lock_fd);
}

static bool refuses_connections(const struct sockaddr_un *address)
{
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);

    if (probe < 0)
        return false;
    bool refuses = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                   errno == ECONNREFUSED;
    close(probe);
    return refuses;
}

static enum status remove_stale_socket(const struct listener *listener, struct error *error)
{
    struct stat file;

    if (lstat(listener->address.sun_path, &file) != 0)
        return STATUS_OK;
    if (!S_ISSOCK(file.st_mode))
        return fail_because(listener, "a file that is not a socket is in the way", error);
    if (!refuses_connections(&listener->address))
        return fail_because(listener, "another program is listening there", error);
    unlink(listener->address.sun_path);
    return STATUS_OK;
}

static enum status open_socket(struct listener *listener, uv_loop_t *loop, struct error *error)
{
    TRY(remove_stale_socket(listener, error));
    listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (listener->fd < 0)
        return fail_because(listener, strerror(errno), error);

    /* Each peer's credentials decide whether it may stay. */
    mode_t usual_mask = umask(0111);
    bool is_bound =
        bind(listener->fd, (struct sockaddr *)&listener->address, sizeof listener->address) == 0;
    umask(usual_mask);

    int result = is_bound && listen(listener->fd, SOMAXCONN) == 0
                     ? uv_poll_init(loop, &listener->poll, listener->fd)
                     : -errno;
    if (result == 0)
        return STATUS_OK;
    if (is_bound)
        unlink(listener->address.sun_path);
    close(listener->fd);
    return fail_because(listener, strerror(-result), error);
}

static void on_connection(uv_poll_t *poll, int result, int events);

static void resume(uv_timer_t *pause)
{
    struct listener *listener = pause->data;

    uv_poll_start(&listener->poll, UV_READABLE, on_connection);
}

static void on_connection(uv_poll_t *poll, int result, int events)
{
    struct listener *listener = poll->data;
    int fd = accept4(listener->fd, NULL, NULL, SOCKET_FLAGS);

    (void)result;
    (void)events;
    if (fd >= 0) {
        listener->on_accept(listener, fd);
    } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
        if (uv_now(poll->loop) >= listener->quiet_until) {
            log_warning("cannot accept a client: %s", strerror(errno));
            listener->quiet_until = uv_now(poll->loop) + QUIET_MS;
        }
        /* The client stays in the backlog, so trying again at once would spin. */
        uv_poll_stop(poll);
        uv_timer_start(&listener->pause, resume, PAUSE_MS, 0);
    }
}

static void start_accepting(struct listener *listener, uv_loop_t *loop)
{
    listener->poll.data = listener->pause.data = listener;
    uv_timer_init(loop, &listener->pause);
    resume(&listener->pause);
    listener->is_open = true;
}

enum status listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                          void (*on_accept)(struct listener *, int), struct error *error)
{
    *listener = (struct listener){.on_accept = on_accept};
    TRY(socket_address(path, &listener->address, error));
    TRY(take_lock(listener, error));
    if (open_socket(listener, loop, error) != STATUS_OK) {
        drop_lock(listener);
        return error->status;
    }
    start_accepting(listener, loop);
    return STATUS_OK;
}

enum status listener_adopt(struct listener *listener, uv_loop_t *loop, int socket_fd,
                           void (*on_accept)(struct listener *, int), struct error *error)
{
    socklen_t size = sizeof listener->address - 1;

    *listener = (struct listener){.on_accept = on_accept, .fd = socket_fd, .lock_fd = -1};
    getsockname(socket_fd, (struct sockaddr *)&listener->address, &size);
    int result = uv_poll_init(loop, &listener->poll, socket_fd);
    if (result != 0)
        return fail_because(listener, strerror(-result), error);
    start_accepting(listener, loop);
    return STATUS_OK;
}

void listener_restrict(const struct listener *listener, gid_t group)
{
    const char *path = listener->address.sun_path;

    if (!listener->is_open || listener->lock_fd < 0)
        return;

    mode_t mode = group != (gid_t)-1 && lchown(path, -1, group) == 0 ? 0660 : 0666;
    if (fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW) != 0)
        log_warning("cannot set the mode of %s: %s", path, strerror(errno));
}

void listener_close(struct listener *listener)
{
    if (!listener->is_open)
        return;
    listener->is_open = false;
    uv_close((uv_handle_t *)&listener->pause, NULL);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    close(listener->fd);
    if (listener->lock_fd >= 0) {
        unlink(listener->address.sun_path);
        drop_lock(listener);
    }
}
