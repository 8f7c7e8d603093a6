#include "base/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    MAX_MESSAGE_SIZE = 2048
};

static const struct {
    const char *plain, *journal;
} prefixes[] = {
    [LOG_LEVEL_ERROR] = {"npud: error: ", "<3>"},
    [LOG_LEVEL_WARNING] = {"npud: warning: ", "<4>"},
    [LOG_LEVEL_INFO] = {"npud: ", "<6>"},
};

static enum log_level least_important = LOG_LEVEL_INFO;
static bool is_for_journal;

void log_for_journal(void)
{
    is_for_journal = true;
}

void log_set_level(enum log_level level)
{
    least_important = level;
}

void log_at(enum log_level level, const char *format, ...)
{
    char message[MAX_MESSAGE_SIZE], escaped[4 * MAX_MESSAGE_SIZE], *end = escaped;
    va_list args;

    if (level > least_important)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    for (const unsigned char *at = (const unsigned char *)message; *at; at++) {
        if (*at >= ' ' && *at <= '~' && *at != '\\')
            *end++ = (char)*at;
        else
            end += sprintf(end, "\\x%02x", *at);
    }
    *end = '\0';
    fprintf(stderr, "%s%s\n", is_for_journal ? prefixes[level].journal : prefixes[level].plain,
            escaped);
}
