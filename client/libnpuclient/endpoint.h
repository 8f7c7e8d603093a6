/* Finding a daemon: one that listens on a socket, or one started for the occasion. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum {
    ANSWER_TIMEOUT_MS = 10000 /* for a listening daemon to accept, and again for its greeting */
};

/* The first that there is of `given`, $NPUD_SOCKET and a file at `system_path`; else NULL. */
const char *endpoint_choose(const char *given, const char *system_path);

MUST_USE enum status endpoint_connect(const char *path, int *out_socket, struct error *error);

/* The daemon ends when the socket is closed, and is then the caller's to wait for. */
MUST_USE enum status endpoint_start_private(int *out_socket, pid_t *out_daemon,
                                            struct error *error);
