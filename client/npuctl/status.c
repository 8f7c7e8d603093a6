/* npuctl status */
#include "client/npuctl/commands.h"

#include <string.h>

#include "client/npuctl/session.h"

static enum status report_stats(const npu_stats *stats, struct report *report)
{
    const char *mode = npu_stats_find(stats, "mode");
    size_t count = npu_stats_count(stats);

    report->daemon = report_array(report, count, sizeof *report->daemon);
    if (!report->daemon)
        return error_out_of_memory(&report->outcome);
    for (size_t i = 0; i < count; i++) {
        report->daemon[report->daemon_count++] = (struct report_value){
            .name = report_copy(report, npu_stats_name(stats, i)),
            .text = report_copy(report, npu_stats_value(stats, i)),
            .is_number = npu_stats_is_number(stats, i),
        };
    }

    if (mode && strcmp(mode, "private") == 0)
        return error_set(&report->outcome, STATUS_OK,
                         "this is a private npud, started for this command alone");
    return error_set(&report->outcome, STATUS_OK, "npud is running");
}

enum status command_status(const struct request *request, struct report *report)
{
    npu_client *client;
    npu_stats *stats;

    TRY(connect_as_asked(request, &client, &report->outcome));

    enum status status = from_library(npu_stats_fetch(client, &stats), &report->outcome);
    if (status == STATUS_OK)
        status = report_stats(stats, report);
    npu_stats_free(stats);
    npu_disconnect(client);
    return status;
}
