#include "server/systemd.h"

#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/number.h"

enum {
    FIRST_LISTEN_FD = 3
};

void systemd_adapt_log(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    char identity[64];
    struct stat file;

    if (!journal || fstat(STDERR_FILENO, &file) != 0)
        return;
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    if (strcmp(identity, journal) == 0)
        log_for_journal();
}

/* 0 for a variable that is unset or no positive number. */
static int64_t take_number(const char *name)
{
    const char *text = getenv(name);
    wide_int number;
    bool is_valid = text && number_parse_integer(text, &number) && number > 0 && number < INT64_MAX;

    unsetenv(name);
    return is_valid ? (int64_t)number : 0;
}

static void take_notify_address(struct systemd *systemd)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un *address = &systemd->notify_address;

    if (path && (path[0] == '/' || path[0] == '@') && strlen(path) < sizeof address->sun_path) {
        address->sun_family = AF_UNIX;
        memcpy(address->sun_path, path, strlen(path));
        if (path[0] == '@')
            address->sun_path[0] = '\0';
        systemd->notify_size = offsetof(struct sockaddr_un, sun_path) + strlen(path);
    }
    unsetenv("NOTIFY_SOCKET");
}

static bool has_socket_option(int fd, int option, int wanted)
{
    int value;
    socklen_t size = sizeof value;

    return getsockopt(fd, SOL_SOCKET, option, &value, &size) == 0 && value == wanted;
}

enum status systemd_init(struct systemd *systemd, struct error *error)
{
    int64_t listen_pid = take_number("LISTEN_PID"), listen_fds = take_number("LISTEN_FDS");
    int64_t watchdog_pid = take_number("WATCHDOG_PID"), watchdog_us = take_number("WATCHDOG_USEC");

    *systemd = (struct systemd){.listen_fd = -1};
    unsetenv("LISTEN_FDNAMES");
    take_notify_address(systemd);
    if (watchdog_us && (!watchdog_pid || watchdog_pid == getpid()))
        systemd->watchdog_ms = MAX_OF(watchdog_us / 2000, 1);
    if (listen_pid != getpid() || listen_fds == 0)
        return STATUS_OK;

    if (listen_fds != 1 || !has_socket_option(FIRST_LISTEN_FD, SO_DOMAIN, AF_UNIX) ||
        !has_socket_option(FIRST_LISTEN_FD, SO_TYPE, SOCK_STREAM) ||
        !has_socket_option(FIRST_LISTEN_FD, SO_ACCEPTCONN, 1))
        return error_set(error, STATUS_BAD_INPUT,
                         "socket activation must pass one listening Unix stream socket");
    fcntl(FIRST_LISTEN_FD, F_SETFD, FD_CLOEXEC);
    systemd->listen_fd = FIRST_LISTEN_FD;
    return STATUS_OK;
}

void systemd_notify(const struct systemd *systemd, const char *state)
{
    int fd = systemd->notify_size ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;

    if (fd < 0)
        return;
    sendto(fd, state, strlen(state), MSG_NOSIGNAL | MSG_DONTWAIT,
           (const struct sockaddr *)&systemd->notify_address, systemd->notify_size);
    close(fd);
}
