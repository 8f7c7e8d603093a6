/* What the commands that concern the daemon itself share. */
#pragma once

#include <npuclient.h>

#include "client/npuctl/commands.h"

struct admin {
    const struct request *request;
    struct report *report;
    npu_client *client;
};

/* Connects, runs `body` and disconnects. */
enum status admin_run(const struct request *request, struct report *report,
                      enum status (*body)(const struct admin *admin));

/* The copy lives in the report. */
MUST_USE enum status admin_fetch(const struct admin *admin, const char *name,
                                 struct report_table *out_table);

/* These give "" and 0 for a value that is unknown. */
const char *table_text(const struct report_table *table, size_t row, const char *column);
unsigned long long table_number(const struct report_table *table, size_t row, const char *column);

/* Adds aligned columns to the report's details. */
void table_show(const struct report_table *table, struct report *report);

/* The user's name, else the number. */
const char *user_name(struct report *report, const char *uid);
