#include "exec/hang.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"

enum {
    ENDING_SIZE = 128 /* is kept free for what follows the groups */
};

const char *role_name(enum role role)
{
    static const char *const names[] = {
        [ROLE_WHOLE] = "the core",          [ROLE_CUBE] = "the cube core",
        [ROLE_VECTOR0] = "vector core 0",   [ROLE_VECTOR1] = "vector core 1",
        [ROLE_VECTORS] = "the vector half",
    };

    return names[role];
}

struct program_name program_name(const uint32_t grid[3], uint64_t program)
{
    struct program_name name;
    uint64_t row = program / grid[0];

    snprintf(name.text, sizeof name.text, "program (%u, %u, %u)", (unsigned)(program % grid[0]),
             (unsigned)(row % grid[1]), (unsigned)(row / grid[1]));
    return name;
}

static bool are_alike(const struct blocked_wait *a, const struct blocked_wait *b)
{
    return a->role == b->role && !strcmp(a->pipe ? a->pipe : "", b->pipe ? b->pipe : "") &&
           !strcmp(a->does, b->does) && !strcmp(a->source, b->source) &&
           !strcmp(a->cause, b->cause);
}

void hang_report_add(struct hang_report *report, const struct blocked_wait *wait)
{
    for (size_t i = 0; i < report->group_count; i++) {
        if (are_alike(&report->groups[i].first, wait)) {
            report->groups[i].others++;
            return;
        }
    }
    if (report->group_count < MAX_WAIT_GROUPS)
        report->groups[report->group_count++] = (struct wait_group){*wait, 0};
    else
        report->left_out++;
}

static void describe_group(const struct hang_report *report, const struct wait_group *group,
                           struct buffer *text)
{
    const struct blocked_wait *wait = &group->first;

    if (wait->role != ROLE_WHOLE)
        buffer_printf(text, "%s of ", role_name(wait->role));
    buffer_puts(text, program_name(report->grid, wait->program).text);
    if (group->others)
        buffer_printf(text, ", like %" PRIu64 " more,", group->others);
    buffer_printf(text, " %s", wait->does);
    if (wait->pipe)
        buffer_printf(text, " on pipe %s", wait->pipe);
    if (wait->source[0])
        buffer_printf(text, " at %s", path_name(wait->source));
    if (wait->cause[0])
        buffer_printf(text, ", but %s", wait->cause);
}

enum status hang_report_finish(const struct hang_report *report, struct error *error)
{
    static const char *const kinds[] = {
        [HANG_NONE] = "hang",
        [HANG_DEADLOCK] = "deadlock",
        [HANG_POLLING] = "the state repeats for ever",
        [HANG_BUDGET] = "the budget of work ran out",
    };
    struct buffer text = {0}, group = {0};
    uint64_t left_out = report->left_out;
    const char *source = "";

    buffer_printf(&text, "%s: %s",
                  report->core_type == CORE_AIV ? "507034 vector core timeout"
                                                : "507014 aicore timeout",
                  kinds[report->kind]);
    for (size_t i = 0; i < report->group_count; i++) {
        buffer_clear(&group);
        describe_group(report, &report->groups[i], &group);
        if (i == 0 || text.size + group.size < ERROR_MESSAGE_SIZE - ENDING_SIZE)
            buffer_printf(&text, "%s %s", i ? ";" : ":", buffer_text(&group));
        else
            left_out += 1 + report->groups[i].others;
        source = source[0] ? source : report->groups[i].first.source;
    }
    if (left_out)
        buffer_printf(&text, "; %" PRIu64 " more cores are stuck", left_out);
    if (report->unstarted)
        buffer_printf(&text, "; %" PRIu64 " program%s cannot start until a core falls free",
                      report->unstarted, report->unstarted == 1 ? "" : "s");

    error_set(error, STATUS_HANG, "%s", buffer_text(&text));
    snprintf(error->source, sizeof error->source, "%s", source);
    buffer_release(&text);
    buffer_release(&group);
    return STATUS_HANG;
}
