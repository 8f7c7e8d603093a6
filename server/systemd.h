/* What systemd offers a service, as sd_listen_fds(3), sd_notify(3) and systemd.exec(5) describe. */
#pragma once

#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.h"

struct systemd {
    int listen_fd;        /* a socket that is already listening, or -1 */
    uint64_t watchdog_ms; /* how often it wants to hear from the loop, or 0 */
    struct sockaddr_un notify_address;
    socklen_t notify_size; /* 0 if nobody is to be notified */
};

/* Gives the log journald's form, if that is where standard error leads. */
void systemd_adapt_log(void);

/* Reads its variables, and removes them so that workers never see them. */
MUST_USE enum status systemd_init(struct systemd *systemd, struct error *error);

/* Sends a state such as "READY=1". */
void systemd_notify(const struct systemd *systemd, const char *state);
