#include "server/users.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "base/error.h"
#include "base/log.h"

#define HALF_LIFE_NS (60.0 * NANOSECONDS_PER_SECOND)
#define LOG_WINDOW_NS (60 * NANOSECONDS_PER_SECOND)

enum {
    LOG_LINES_PER_WINDOW = 30
};

struct user *users_find_or_add(struct list *users, uid_t uid)
{
    FOR_EACH_ITEM(user, users, struct user, in_server) {
        if (user->uid == uid)
            return user;
    }

    struct user *user = malloc(sizeof *user);
    if (!user)
        return NULL;
    *user = (struct user){.uid = uid};
    list_init(&user->queue);
    list_init(&user->in_waiting);
    list_init(&user->in_active);
    list_append(users, &user->in_server);
    return user;
}

void users_release(struct list *users)
{
    for (struct list *link; (link = list_take_first(users));)
        free(CONTAINER_OF(link, struct user, in_server));
}

double user_recent_time(const struct user *user, uint64_t now)
{
    return user->recent_ns * exp2(-(double)(now - user->recent_at) / HALF_LIFE_NS);
}

void user_add_time(struct user *user, uint64_t ns, uint64_t now)
{
    user->busy_ns += ns;
    user->recent_ns = user_recent_time(user, now) + (double)ns;
    user->recent_at = now;
}

void user_warn(struct user *user, const char *format, ...)
{
    char message[ERROR_MESSAGE_SIZE];
    uint64_t now = uv_hrtime();
    va_list args;

    if (now - user->log_window_at > LOG_WINDOW_NS) {
        user->log_window_at = now;
        user->log_lines = 0;
    }
    if (user->log_lines == LOG_LINES_PER_WINDOW)
        return;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    log_warning("uid %u: %s", user->uid, message);
    if (++user->log_lines == LOG_LINES_PER_WINDOW)
        log_warning("uid %u: further warnings are left out for up to a minute", user->uid);
}
