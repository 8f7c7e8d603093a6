#include "client/npuctl/admin/admin.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "base/quote.h"
#include "client/npuctl/session.h"

enum status admin_run(const struct request *request, struct report *report,
                      enum status (*body)(const struct admin *admin))
{
    struct admin admin = {request, report, NULL};

    /* These commands concern the whole pool, and number its devices as the daemon does. */
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    TRY(connect_as_asked(request, &admin.client, &report->outcome));
    enum status status = body(&admin);
    npu_disconnect(admin.client);
    return status;
}

static bool is_decimal(const char *text)
{
    return text[strspn(text, "0123456789")] == '\0';
}

enum status admin_fetch(const struct admin *admin, const char *name, struct report_table *out_table)
{
    struct report *report = admin->report;
    npu_table *table;

    TRY(from_library(npu_table_fetch(admin->client, name, &table), &report->outcome));
    size_t rows = npu_table_row_count(table), columns = npu_table_column_count(table);
    struct report_value *cells = report_array(report, rows * columns, sizeof *cells);

    for (size_t i = 0; cells && i < rows * columns; i++) {
        const char *column = npu_table_column_name(table, i % columns);
        const char *text = npu_table_value(table, i / columns, column);

        cells[i].name = i < columns ? report_copy(report, column) : cells[i - columns].name;
        cells[i].text = report_copy(report, text);
        cells[i].is_number =
            npu_table_column_is_number(table, i % columns) && (!text || is_decimal(text));
    }
    npu_table_free(table);
    *out_table = (struct report_table){name, cells, rows, columns};
    return report->out_of_memory ? error_out_of_memory(&report->outcome) : STATUS_OK;
}

const char *table_text(const struct report_table *table, size_t row, const char *column)
{
    for (size_t i = 0; row < table->rows && i < table->columns; i++) {
        const struct report_value *cell = &table->cells[row * table->columns + i];

        if (cell->text && strcmp(cell->name, column) == 0)
            return cell->text;
    }
    return "";
}

unsigned long long table_number(const struct report_table *table, size_t row, const char *column)
{
    return strtoull(table_text(table, row, column), NULL, 10);
}

const char *user_name(struct report *report, const char *uid)
{
    const struct passwd *account = getpwuid(strtoul(uid, NULL, 10));
    const char *name = account ? report_copy(report, account->pw_name) : NULL;

    return name ? name : uid;
}

/* ---- Columns for people ---- */

static bool has_suffix(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) &&
           strcmp(strchr(text, '\0') - strlen(suffix), suffix) == 0;
}

static void put_heading(const char *name, struct buffer *out)
{
    size_t length = strlen(name) - (has_suffix(name, "_bytes") ? strlen("_bytes")
                                    : has_suffix(name, "_ms")  ? strlen("_ms")
                                                               : 0);

    if (strcmp(name, "uid") == 0)
        buffer_puts(out, "USER");
    for (size_t i = 0; strcmp(name, "uid") != 0 && i < length; i++)
        buffer_printf(out, "%c", isalnum((unsigned char)name[i]) ? toupper(name[i]) : '_');
}

static void put_size(double bytes, struct buffer *out)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;

    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    buffer_printf(out, "%.*f %s", unit > 0, bytes, units[unit]);
}

static void put_value(const struct report_value *cell, struct report *report, struct buffer *out)
{
    if (!cell->text)
        buffer_puts(out, "-");
    else if (has_suffix(cell->name, "bytes"))
        put_size(strtod(cell->text, NULL), out);
    else if (has_suffix(cell->name, "_ms"))
        buffer_printf(out, "%.1f s", strtod(cell->text, NULL) / 1000);
    else
        quote_terminal(out,
                       strcmp(cell->name, "uid") == 0 ? user_name(report, cell->text) : cell->text,
                       false);
}

void table_show(const struct report_table *table, struct report *report)
{
    size_t count = (table->rows + 1) * table->columns; /* the headings come first */
    const char **texts = report_array(report, count, sizeof *texts);
    int *widths = report_array(report, table->columns, sizeof *widths);
    struct buffer text = {0};

    for (size_t i = 0; texts && widths && i < count; i++) {
        buffer_clear(&text);
        if (i < table->columns)
            put_heading(table->cells[i].name, &text);
        else
            put_value(&table->cells[i - table->columns], report, &text);
        texts[i] = report_copy(report, buffer_text(&text));
        widths[i % table->columns] = MAX_OF(widths[i % table->columns], (int)text.size);
    }
    buffer_release(&text);

    for (size_t i = 0; texts && widths && !report->out_of_memory && i < count; i++) {
        size_t column = i % table->columns;
        bool is_last = column + 1 == table->columns;
        bool is_figure =
            table->cells[column].is_number && strcmp(table->cells[column].name, "uid") != 0;

        buffer_printf(&report->details, "  %*s%s",
                      is_figure ? widths[column]
                      : is_last ? 0
                                : -widths[column],
                      texts[i], is_last ? "\n" : "");
    }
}
