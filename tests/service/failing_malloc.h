/* failing_npud is npud with allocations that fail on request, in the daemon and its workers alike.
 */
#pragma once

#include <stdatomic.h>

/* A file in its folder that holds an atomic_long. The allocation that takes it to 0 fails. */
#define COUNTDOWN_FILE "countdown"
