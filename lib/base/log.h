/* One line on standard error for each event. Any thread may log. */
#pragma once

#include "base/macros.h"

enum log_level {
    LOG_LEVEL_ERROR,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_INFO,
};

/* Drops what matters less than `level`. Call it before starting threads. */
void log_set_level(enum log_level level);

/* Starts each line with the priority that journald reads, in place of the program's name. */
void log_for_journal(void);

/* All but printable ASCII is escaped, so quoted text cannot forge a line or steer a terminal. */
void log_at(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

#define log_error(...) log_at(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warning(...) log_at(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_info(...) log_at(LOG_LEVEL_INFO, __VA_ARGS__)
