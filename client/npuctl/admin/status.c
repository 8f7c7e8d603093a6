/* npuctl status, jobs, users and cache */
#include <string.h>

#include "client/npuctl/admin/admin.h"
#include "client/npuctl/session.h"

/* For a table with one row. What is unknown is left out. */
static enum status report_values(const struct admin *admin, const char *name,
                                 struct report_table *out_table)
{
    struct report *report = admin->report;

    TRY(admin_fetch(admin, name, out_table));
    report->daemon = report_array(report, out_table->columns, sizeof *report->daemon);
    for (size_t i = 0; report->daemon && out_table->rows > 0 && i < out_table->columns; i++) {
        if (out_table->cells[i].text)
            report->daemon[report->daemon_count++] = out_table->cells[i];
    }
    return STATUS_OK;
}

static enum status report_rows(const struct admin *admin, const char *name, const char *one,
                               const char *many)
{
    struct report *report = admin->report;

    TRY(admin_fetch(admin, name, &report->table));
    table_show(&report->table, report);
    return error_set(&report->outcome, STATUS_OK, "%zu %s", report->table.rows,
                     report->table.rows == 1 ? one : many);
}

static enum status show_status(const struct admin *admin)
{
    struct report_table status;

    TRY(report_values(admin, "status", &status));
    if (strcmp(table_text(&status, 0, "mode"), "private") == 0)
        return error_set(&admin->report->outcome, STATUS_OK,
                         "this is a private npud, started for this command alone");
    return error_set(&admin->report->outcome, STATUS_OK, "npud is running");
}

static enum status show_jobs(const struct admin *admin)
{
    return report_rows(admin, "jobs", "job", "jobs");
}

static enum status show_users(const struct admin *admin)
{
    return report_rows(admin, "users", "user since npud started", "users since npud started");
}

static enum status serve_cache(const struct admin *admin)
{
    const char *action = admin->request->input ? admin->request->input : "stats";
    struct error *outcome = &admin->report->outcome;
    bool is_clear = strcmp(action, "clear") == 0;
    struct report_table totals;

    if (strcmp(action, "list") == 0)
        return report_rows(admin, "cache_entries", "entry", "entries");
    if (strcmp(action, "stats") == 0) {
        TRY(report_values(admin, "cache", &totals));
        return error_set(
            outcome, STATUS_OK, "the cache has %llu entries in memory and %llu on disk",
            table_number(&totals, 0, "memory_entries"), table_number(&totals, 0, "disk_entries"));
    }
    if (!is_clear && strcmp(action, "clear-mine") != 0)
        return error_set(outcome, STATUS_BAD_INPUT,
                         "expected stats, list, clear or clear-mine, found '%s'", action);
    TRY(from_library(npu_clear_cache(admin->client, is_clear), outcome));
    return error_set(outcome, STATUS_OK, is_clear ? "cleared the cache" : "cleared your entries");
}

enum status command_status(const struct request *request, struct report *report)
{
    return admin_run(request, report, show_status);
}

enum status command_jobs(const struct request *request, struct report *report)
{
    return admin_run(request, report, show_jobs);
}

enum status command_users(const struct request *request, struct report *report)
{
    return admin_run(request, report, show_users);
}

enum status command_cache(const struct request *request, struct report *report)
{
    return admin_run(request, report, serve_cache);
}
