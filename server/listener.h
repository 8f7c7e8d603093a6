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
    int fd, lock_fd;
    uv_poll_t poll;
    uv_timer_t pause;
};

/* Replaces a socket that a dead daemon left behind, and refuses to replace anything else. */
MUST_USE enum status listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                                   void (*on_accept)(struct listener *, int), struct error *error);

/* Removes the socket and its lock file. The struct must last until the loop ends. */
void listener_close(struct listener *listener);
