/* Where daemons listen. */
#pragma once

#include <sys/un.h>

#include "base/error.h"

#define SYSTEM_SOCKET_FOLDER "/run/npud"
#define SYSTEM_SOCKET_PATH SYSTEM_SOCKET_FOLDER "/npud.sock"

/* A path that is empty, or that would have to be cut to fit, is STATUS_BAD_INPUT. */
MUST_USE enum status socket_address(const char *path, struct sockaddr_un *out_address,
                                    struct error *error);
