#include "client/npuctl/cli_options.h"

#include <math.h>
#include <string.h>

#include "client/npuctl/session.h"

enum {
    MAX_REPEAT = 1000000,
    MAX_TIMEOUT_SECONDS = 365 * 24 * 60 * 60,
};

static enum status parse_launch_option(const struct yaml_node *value, struct request *request,
                                       struct error *error)
{
    if (!strchr(value->text, '='))
        return yaml_fail_expected(value, "NAME=VALUE", error);
    request->options.words[request->options.count++] = value->text;
    return STATUS_OK;
}

static enum status parse_silence(const struct yaml_node *value, struct request *request,
                                 struct error *error)
{
    request->silenced.words[request->silenced.count++] = value->text;
    return from_library(npu_rules_check(value->text), error);
}

static enum status parse_grid(const struct yaml_node *value, struct request *request,
                              struct error *error)
{
    struct arena arena = {0};
    struct buffer list = {0};
    const struct yaml_node *sizes;

    buffer_printf(&list, value->text[0] == '[' ? "%s" : "[%s]", value->text);
    enum status status = yaml_read_word(&arena, value->origin, buffer_text(&list), &sizes, error);
    if (status == STATUS_OK)
        status = grid_read(sizes, &request->grid, error);
    buffer_release(&list);
    arena_release(&arena);
    return status;
}

static enum status parse_repeat(const struct yaml_node *value, struct request *request,
                                struct error *error)
{
    int64_t repeat;

    TRY(yaml_as_integer(value, 1, MAX_REPEAT, &repeat, error));
    request->repeat = repeat;
    return STATUS_OK;
}

static enum status parse_device(const struct yaml_node *value, struct request *request,
                                struct error *error)
{
    int64_t device;

    TRY(yaml_as_integer(value, 0, INT32_MAX, &device, error));
    request->device = device;
    return STATUS_OK;
}

static enum status parse_timeout(const struct yaml_node *value, struct request *request,
                                 struct error *error)
{
    double seconds;

    TRY(yaml_as_real(value, &seconds, error));
    if (!(seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS))
        return yaml_fail_expected(value, "seconds, more than 0 and at most a year's", error);
    request->timeout_ms = (uint64_t)ceil(seconds * 1000);
    return STATUS_OK;
}

#define FIELD(member) .field = offsetof(struct request, member)

const struct option options[] = {
    {"--output", "DIR", LEVEL_PROFILE, "make the profile's folder in DIR (default: here)",
     FIELD(profile.output)},
    {"--kernel-name", "NAME", LEVEL_PROFILE, "take kernels whose names begin so: add|mul*_fwd",
     FIELD(profile.kernel_names)},
    {"--launch-count", "N", LEVEL_PROFILE, "take the first N launches that match",
     .parse = parse_launch_count},
    {"--launch-skip-before-match", "N", LEVEL_PROFILE, "first pass over N launches of any kernel",
     .parse = parse_launch_skip},
    {"--aic-metrics", "LIST", LEVEL_PROFILE, "write these tables, such as Memory,PipeUtilization",
     FIELD(profile.metrics)},
    {"--core-id", "N|N...", LEVEL_PROFILE, "trace only these cores, and for longer",
     .parse = parse_core_ids},
    {"--kill", "on|off", LEVEL_PROFILE, "end the program once its launches are taken",
     .parse = parse_kill},
    {"--mstx", "on|off", LEVEL_PROFILE, "take only launches inside a range of torch_npu.npu.mstx",
     .parse = parse_mstx},
    {"--mstx-include", "TEXT", LEVEL_PROFILE, "with --mstx=on, only these ranges: one|another",
     FIELD(profile.ranges)},
    {"--summary", NULL, LEVEL_PROFILE, "write only a row for each launch, as plain msprof does",
     FIELD(profile.is_summary)},
    {"--soc-version", "NAME", LEVEL_PROFILE, "the same as --soc", FIELD(soc)},
    {"--application", "COMMAND", LEVEL_PROFILE, NULL, FIELD(profile.application)},
    /* msprof's warm-up and replay options, which a simulation does not need. */
    {"--warm-up", "N", LEVEL_PROFILE, NULL, .parse = parse_nothing},
    {"--replay-mode", "MODE", LEVEL_PROFILE, NULL, .parse = parse_nothing},
    {"--config", "FILE", LEVEL_PROFILE, NULL, .parse = refuse_config},
    {"--export", "DIR", LEVEL_PROFILE, NULL, .parse = refuse_export},
    {"--grid", "X[,Y[,Z]]", LEVEL_COMPILE, "the number of programs", .parse = parse_grid},
    {"--repeat", "N", LEVEL_LAUNCH, "launch N times, each on the same initial values",
     .parse = parse_repeat},
    {"--device", "N", LEVEL_LAUNCH, "run on this device (default: any that is free)",
     .parse = parse_device},
    {"--strict", NULL, LEVEL_LAUNCH, "make errors of the findings on memory and races",
     FIELD(strict)},
    {"--timeout", "SECONDS", LEVEL_LAUNCH, "call a launch that takes longer a hang",
     .parse = parse_timeout},
    {"--no-retry", NULL, LEVEL_LAUNCH, "stop at the first hang, and try no cure", FIELD(no_retry)},
    {"--defect", "NAME", LEVEL_COMPILE, "break the sync: lost-event, stale-slot or lost-block-flag",
     FIELD(defect)},
    {"--save-all", "DIR", LEVEL_LAUNCH, "save each tensor that has no 'save' as DIR/NAME.npy",
     FIELD(save_folder)},
    {"--soc", "NAME", LEVEL_COMPILE, "compile for this chip (default Ascend910B3)", FIELD(soc)},
    {"--toolchain", "NAME", LEVEL_COMPILE, "give this compiler's verdict (default cann-9.1)",
     FIELD(toolchain)},
    {"-O", "NAME=VALUE", LEVEL_COMPILE, "set one of triton-ascend's launch options",
     .parse = parse_launch_option},
    {"--dump", NULL, LEVEL_COMPILE, "show the plan: instructions, pipes, buffers and flags",
     FIELD(dump)},
    {"--silence", "RULE,...", LEVEL_COMPILE, "leave out these findings, or with 'all' all advice",
     .parse = parse_silence},
    {"--socket", "PATH", LEVEL_DAEMON, "use the daemon at PATH (default $NPUD_SOCKET)",
     FIELD(socket)},
    {"--private", NULL, LEVEL_DAEMON, "start a private daemon, even if another is running",
     FIELD(private_daemon)},
    {"--json", NULL, LEVEL_DAEMON, "print one JSON object, on failure too", FIELD(json)},
    {"--help", NULL, LEVEL_DAEMON, "show this help", FIELD(help)},
    {"-h", NULL, LEVEL_DAEMON, NULL, FIELD(help)},
    {"--help-all", NULL, LEVEL_DAEMON, "show the help of every command", FIELD(help_all)},
    {"--version", NULL, LEVEL_DAEMON, "show the version", FIELD(version)},
    {0},
};

enum status option_apply(const struct option *option, const char *value, struct request *request,
                         struct error *error)
{
    struct yaml_node node = {.kind = YAML_SCALAR, .text = value, .origin = option->name};
    void *field = (char *)request + option->field;

    if (option->parse)
        return option->parse(&node, request, error);
    if (option->value_name)
        *(const char **)field = value;
    else
        *(bool *)field = true;
    return STATUS_OK;
}
