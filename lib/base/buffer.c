#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/checked.h"

static bool reserve(struct buffer *buffer, size_t extra)
{
    size_t needed, capacity;

    if (!checked_add(buffer->size, extra, &needed))
        return false;
    if (needed < buffer->capacity)
        return true;
    if (!checked_add(needed, needed / 2 + 64, &capacity))
        return false;

    char *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (buffer->failed || !reserve(buffer, size)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    void *room = size ? buffer_extend(buffer, size) : NULL;

    if (room)
        memcpy(room, bytes, size);
}

void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    va_list measured;

    va_copy(measured, args);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);

    char *room = length >= 0 ? buffer_extend(buffer, (size_t)length) : NULL;
    if (room)
        vsnprintf(room, (size_t)length + 1, format, args);
    else
        buffer->failed = true;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
