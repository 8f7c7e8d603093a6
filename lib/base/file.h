/* Reading a whole file. */
#pragma once

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

/*
 * Appends a file or pipe of at most `max_size` bytes to `contents`, which the caller releases
 * whatever the outcome. A file that cannot be read, or is larger, is STATUS_BAD_INPUT.
 */
MUST_USE enum status file_read(const char *path, size_t max_size, struct buffer *contents,
                               struct error *error);
