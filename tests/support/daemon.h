/* Runs the real npud, with its socket, settings, cache and log in one folder. */
#pragma once

#include <sys/types.h>

#include "tests/support/workspace.h"

#define NPUD BUILD_DIR "/server/npud"
#define SOCKET "npud.sock"
#define LOG "npud.log"
#define SETTINGS "npud.yaml"

/* For what happens in another process. The test case's time limit ends a wait that is in vain. */
#define WAIT_UNTIL(condition) \
    while (!(condition))      \
    pause_briefly()
void pause_briefly(void);

/* A zeroed one has the defaults. */
struct daemon {
    const char *program;   /* NULL for NPUD */
    const char *setting;   /* "NAME=value" for its environment, or NULL */
    const char *yaml;      /* its settings, or NULL */
    void (*prepare)(void); /* runs in its process before npud does, or NULL */
    char *folder;
    pid_t pid;
};

/* Starts npud in the daemon's folder with `args`, which end with NULL. Its output is added to LOG.
 */
void daemon_spawn(struct daemon *daemon, const char *const *args);

/* Returns once the daemon listens on SOCKET in its folder, with its cache in "cache". */
void daemon_start_in_folder(struct daemon *daemon);

/* Stops it. Gives its log if it, or a sanitizer, was not content; else NULL. */
const char *daemon_end(struct daemon *daemon);

/* The same in a new folder, which goes with it. A complaint ends the test program. */
void daemon_start(struct daemon *daemon);
void daemon_stop(struct daemon *daemon);

/* Points $NPUD_SOCKET at the daemon. */
void daemon_use(const struct daemon *daemon);

/* As a shell gives it: 128 more than the number of a fatal signal. */
int wait_for_exit_code(pid_t process);
