/*
 * A growing run of bytes, always followed by a terminator. A zeroed buffer is an empty one.
 * Running out of memory sets `failed` and drops later appends, so callers check once, at the end.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

struct buffer {
    char *data; /* NULL until the first append */
    size_t size, capacity;
    bool failed;
};

/* Adds `size` bytes for the caller to fill, and returns them, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* The contents as a string; never NULL. */
const char *buffer_text(const struct buffer *buffer);

/* Empties the buffer and keeps its memory. */
void buffer_clear(struct buffer *buffer);
void buffer_release(struct buffer *buffer);
