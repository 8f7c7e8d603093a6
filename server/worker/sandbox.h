/*
 * Confines a worker. It parses one user's text with the daemon's uid, so a flaw in the compiler
 * must not reach files, sockets or other processes.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Lets private memory grow by this much. Tensors are shared mappings, and do not count. */
void sandbox_limit_memory(uint64_t bytes);

/*
 * For all the process's threads, for good. Where the kernel has no system call filters, it does the
 * rest, succeeds, and says so in `out_lack`, which is otherwise left alone.
 */
MUST_USE enum status sandbox_enter(const char **out_lack, struct error *error);
