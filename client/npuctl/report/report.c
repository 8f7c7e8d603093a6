#include "client/npuctl/report/report.h"

#include <string.h>

#include "base/quote.h"

enum {
    LABEL_WIDTH = 8
};

const char *report_copy(struct report *report, const char *text)
{
    const char *copy = text ? arena_strndup(&report->arena, text, strlen(text)) : NULL;

    report->out_of_memory |= text && !copy;
    return copy;
}

void *report_array(struct report *report, size_t count, size_t size)
{
    void *array = arena_array(&report->arena, count, size);

    report->out_of_memory |= !array;
    return array;
}

void report_finding(struct report *report, struct report_finding finding)
{
    size_t count = report->finding_count;
    struct report_finding *findings = report_array(report, count + 1, sizeof *findings);

    if (!findings)
        return;
    if (count)
        memcpy(findings, report->findings, count * sizeof *findings);
    finding.rule = report_copy(report, finding.rule);
    finding.source = report_copy(report, finding.source);
    finding.message = report_copy(report, finding.message);
    findings[count] = finding;
    report->findings = findings;
    report->finding_count++;
}

void report_detail(struct report *report, const char *label, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);

    buffer_printf(&report->details, "  %-*s ", LABEL_WIDTH, label);
    quote_terminal(&report->details, buffer_text(&text), false);
    buffer_puts(&report->details, "\n");
    report->out_of_memory |= text.failed;
    buffer_release(&text);
}

bool report_is_incomplete(const struct report *report)
{
    return report->out_of_memory || report->output.failed || report->details.failed;
}

void report_release(struct report *report)
{
    buffer_release(&report->output);
    buffer_release(&report->details);
    arena_release(&report->arena);
}
