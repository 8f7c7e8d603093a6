/* npuctl check */
#include "client/npuctl/commands.h"

#include "client/npuctl/job/argument.h"
#include "client/npuctl/session.h"

static enum status check(struct session *session, const struct request *request,
                         struct report *report)
{
    struct buffer text = {0};
    struct argument *arguments;

    TRY(session_open(session, request, report));
    if (session->job.arguments)
        TRY(arguments_read(&session->job, &session->signature, &session->arena, &arguments,
                           &report->outcome));
    if (session->job.grid.rank)
        TRY(from_library(npu_kernel_check_grid(session->kernel, session->job.grid.sizes),
                         &report->outcome));

    signature_print(&session->signature, &text);
    report_detail(report, "kernel", "%s", buffer_text(&text));
    buffer_release(&text);
    report->shows_memory = true;
    return error_set(&report->outcome, STATUS_OK, "%s compiles", session->signature.name);
}

enum status command_check(const struct request *request, struct report *report)
{
    struct session session = {0};
    enum status status = check(&session, request, report);

    session_close(&session);
    return status;
}
