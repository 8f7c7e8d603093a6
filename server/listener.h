/* The socket that clients connect to. */
#pragma once

#include <stdbool.h>
#include <sys/un.h>
#include <uv.h>

#include "base/error.h"

/* A zeroed listener is a closed one. */
struct listener {
    void (*on_accept)(struct listener *listener, int socket_fd); /* takes the socket */
    bool is_open;
    struct sockaddr_un address;
    char lock_path[sizeof(struct sockaddr_un) + sizeof ".lock"];
    int fd, lock_fd; /* there is no lock on a socket that was adopted */
    uv_poll_t poll;
    uint64_t quiet_until; /* by uv_now(): failures to accept are not logged before then */
    uv_timer_t pause;
};

/* Replaces a socket that a dead daemon left behind, and refuses to replace anything else. */
MUST_USE enum status listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                                   void (*on_accept)(struct listener *, int), struct error *error);

/* Takes a socket that is already listening, and whose file is somebody else's. */
MUST_USE enum status listener_adopt(struct listener *listener, uv_loop_t *loop, int socket_fd,
                                    void (*on_accept)(struct listener *, int), struct error *error);

/* Gives the file to a group, if that is allowed; with (gid_t)-1, opens it to all. */
void listener_restrict(const struct listener *listener, gid_t group);

/* Removes the socket and its lock file. The struct must last until the loop ends. */
void listener_close(struct listener *listener);
