/* Colour and progress, which appear only on a terminal. NO_COLOR turns both off. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"

/* The values are SGR codes. */
enum colour {
    COLOUR_FAILURE = 31,
    COLOUR_SUCCESS = 32,
    COLOUR_WARNING = 33,
};

bool terminal_is_fancy(int fd);

/* Appends a word of npuctl's own, in colour if `is_fancy`. */
void terminal_paint(struct buffer *out, bool is_fancy, enum colour colour, const char *word);

/* Draws a bar on standard error, over the last one. Clear it before anything else is printed. */
void progress_show(const char *label, size_t done, size_t total);
void progress_clear(void);
