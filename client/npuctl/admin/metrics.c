/* npuctl metrics: the daemon's tables in Prometheus's text format. It names no kernel. */
#include <string.h>

#include "client/npuctl/admin/admin.h"

/* A name that ends in _total is a counter. A column in milliseconds is given in seconds. */
struct metric {
    const char *column, *name, *help;
};

static const struct metric status_metrics[] = {
    {"uptime_seconds", "uptime_seconds", "Time since the daemon started."},
    {"clients", "connections", "Open connections."},
    {"memory_bytes", "memory_bytes", "Device memory in all clients' regions."},
    {"workers", "workers", "Worker processes."},
    {"workers_busy", "workers_busy", "Workers that are compiling or launching."},
    {"worker_deaths", "worker_deaths_total", "Workers that died unasked."},
    {"launches", "launches_total", "Launches that have ended."},
    {"launches_failed", "launches_failed_total", "Launches that ended in a failure."},
    {"retries", "retries_total", "Attempts that followed a deadlock."},
    {0},
};

static const struct metric cache_metrics[] = {
    {"hits", "cache_hits_total", "Compiles that the cache, or another compile, answered."},
    {"misses", "cache_misses_total", "Compiles that went to a worker."},
    {"memory_entries", "cache_memory_entries", "Entries in memory."},
    {"memory_bytes", "cache_memory_bytes", "Size of the entries in memory."},
    {"disk_entries", "cache_disk_entries", "Entries on disk."},
    {"disk_bytes", "cache_disk_bytes", "Size of the entries on disk."},
    {0},
};

static const struct metric device_metrics[] = {
    {"memory_used_bytes", "device_memory_used_bytes", "Memory allocated on the device."},
    {"memory_bytes", "device_memory_bytes", "Memory that the device has."},
    {"jobs", "device_jobs", "Launches that are on the device, or wait for it alone."},
    {"launches", "device_launches_total", "Attempts that the device has started."},
    {"resets", "device_resets_total", "Hangs on the device."},
    {"busy_ms", "device_busy_seconds_total", "Host time that the device has been busy."},
    {0},
};

static const struct metric user_metrics[] = {
    {"connections", "user_connections", "The user's open connections."},
    {"jobs", "user_jobs", "The user's requests in flight."},
    {"memory_bytes", "user_memory_bytes", "Device memory in the user's regions."},
    {"buffer_bytes", "user_buffer_bytes", "The daemon's memory that is held for the user."},
    {"launches", "user_launches_total", "The user's launches that have ended."},
    {"compiles", "user_compiles_total", "The user's compiles that went to a worker."},
    {"refusals", "user_refusals_total", "The user's connections and requests that were refused."},
    {"busy_ms", "user_busy_seconds_total", "Time that workers have spent for the user."},
    {0},
};

static const struct family {
    const char *table;
    const struct metric *metrics;
    struct {
        const char *name, *column;
    } labels[2];
} families[] = {
    {"status", status_metrics, {{0}}},
    {"cache", cache_metrics, {{0}}},
    {"devices", device_metrics, {{"device", "id"}, {"soc", "soc"}}},
    {"users", user_metrics, {{"uid", "uid"}}},
};

/* A label's value escapes only these three. */
static void put_label_value(const char *text, struct buffer *out)
{
    for (; *text; text++) {
        if (strchr("\\\"\n", *text))
            buffer_printf(out, "\\%c", *text == '\n' ? 'n' : *text);
        else
            buffer_append(out, text, 1);
    }
}

static void put_labels(const struct family *family, const struct report_table *table, size_t row,
                       struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(family->labels) && family->labels[i].name; i++) {
        buffer_printf(out, "%c%s=\"", i ? ',' : '{', family->labels[i].name);
        put_label_value(table_text(table, row, family->labels[i].column), out);
        buffer_puts(out, "\"");
    }
    if (family->labels[0].name)
        buffer_puts(out, "}");
}

static void put_metric(const struct family *family, const struct metric *metric,
                       const struct report_table *table, struct buffer *out)
{
    buffer_printf(out, "# HELP npud_%s %s\n# TYPE npud_%s %s\n", metric->name, metric->help,
                  metric->name, strstr(metric->name, "_total") ? "counter" : "gauge");
    for (size_t row = 0; row < table->rows; row++) {
        unsigned long long value = table_number(table, row, metric->column);

        buffer_printf(out, "npud_%s", metric->name);
        put_labels(family, table, row, out);
        if (strstr(metric->column, "_ms"))
            buffer_printf(out, " %llu.%03llu\n", value / 1000, value % 1000);
        else
            buffer_printf(out, " %llu\n", value);
    }
}

/* Everything is fetched first, so that a failure prints no half of a scrape. */
static enum status show_metrics(const struct admin *admin)
{
    struct report_table tables[COUNT_OF(families)];

    for (size_t i = 0; i < COUNT_OF(families); i++)
        TRY(admin_fetch(admin, families[i].table, &tables[i]));
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct metric *metric = families[i].metrics; metric->name; metric++)
            put_metric(&families[i], metric, &tables[i], &admin->report->output);
    }
    return STATUS_OK;
}

enum status command_metrics(const struct request *request, struct report *report)
{
    return admin_run(request, report, show_metrics);
}
