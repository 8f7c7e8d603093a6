/*
 * A worker: npud's own program, run again as `npud --worker TERMS`. It is the only place where
 * kernels are parsed and tensors are touched. Being one file, the two can never be of two builds.
 */
#pragma once

enum {
    WORKER_SLOTS = 128 /* executables that it keeps loaded; the daemon says which goes where */
};

/*
 * Obeys the orders on INHERITED_SOCKET_FD until that is closed. Returns the exit code. The terms
 * are its threads, its memory in MiB, and 1 if it is to be sandboxed, as in "8,8192,1".
 */
int worker_main(const char *terms);
