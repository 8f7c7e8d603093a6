#include "client/npuctl/report/terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/quote.h"

#define ERASE_LINE "\r\x1b[K"
/* A line that wrapped could not be erased, so the terminal is told to cut it. */
#define UNWRAPPED(text) "\x1b[?7l" text "\x1b[?7h"

enum {
    BAR_WIDTH = 24
};

bool terminal_is_fancy(int fd)
{
    const char *no_colour = getenv("NO_COLOR"), *type = getenv("TERM");

    return isatty(fd) && !(no_colour && no_colour[0]) && type && strcmp(type, "dumb") != 0;
}

void terminal_paint(struct buffer *out, bool is_fancy, enum colour colour, const char *word)
{
    if (is_fancy)
        buffer_printf(out, "\x1b[1;%dm%s\x1b[0m", colour, word);
    else
        buffer_puts(out, word);
}

void progress_show(const char *label, size_t done, size_t total)
{
    struct buffer text = {0};
    char bar[BAR_WIDTH + 1] = {0};

    if (!terminal_is_fancy(STDERR_FILENO))
        return;
    memset(bar, '#', done < total ? done * BAR_WIDTH / total : BAR_WIDTH);
    quote_terminal(&text, label, false);
    fprintf(stderr, ERASE_LINE UNWRAPPED("[%-*s] %zu/%zu %s"), BAR_WIDTH, bar, done, total,
            buffer_text(&text));
    buffer_release(&text);
}

void progress_clear(void)
{
    if (terminal_is_fancy(STDERR_FILENO))
        fputs(ERASE_LINE, stderr);
}
