/* Prints errors.md, options.md or constructs.md of docs/reference from the tables. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "findings/rules.h"
#include "options/option_table.h"
#include "options/variable_rows.h"
#include "soc/toolchain.h"

static const struct toolchain *toolchains;
static size_t toolchain_count;

static void print_errors(void)
{
    puts("\n## Errors\n\n"
         "An error ends a compile or a launch. Its name is the `status` in npuctl's JSON and in\n"
         "`npud.NpuError`, and in C it is a constant such as `NPU_BAD_ADDRESS`.\n");
#define X(id, name, exit_code, sentence) \
    printf("- **`%s`** (exit code %d). %s\n", name, exit_code, sentence);
    STATUS_TABLE(X)
#undef X
    puts("\n[`npud-verify`](../guides/generated-kernels.md#the-answer) adds the status\n"
         "`not_a_kernel`, and [`npud-sweep`](../guides/ci.md#replay-launches-on-other-chips) adds\n"
         "`finding` and `lost`.");
}

enum rule_section {
    FINDINGS,
    ADVICE,
    HABITS,
};

static enum rule_section section_of(const struct rule *rule)
{
    if (rule->kind == KIND_FINDING)
        return FINDINGS;
    return rule->stages == IN_VERIFY ? HABITS : ADVICE;
}

static void print_rules(enum rule_section section)
{
    for (const struct rule *rule = rule_table; rule < rule_table + RULE_COUNT; rule++) {
        if (section_of(rule) != section)
            continue;
        printf("- **`%s`**%s", rule->name, rule->stages & AT_COMPILE ? " †" : "");
        if (rule->least_us > 0)
            printf(" (%.0f%%, %g µs)", 100 * rule->least_share, rule->least_us);
        printf(". %s\n", rule->sentence);
    }
}

static void print_errors_page(void)
{
    puts("# Errors, findings and advice\n\n"
         "<!-- Written from lib/base/status_table.h and lib/findings/rule_table.h by `make "
         "update-interface`. -->\n\n"
         "Each finding and each piece of advice comes under the name of a *rule*. To leave rules\n"
         "out, name them in `NPUD_SILENCE`, in `npuctl --silence`, or for one kernel in the\n"
         "launch option `silence`. `all` stands for all advice, and for no finding.");
    print_errors();
    puts("\n## Findings\n\n"
         "The kernel ran, but values may be wrong, here or on a board, or your toolchain may\n"
         "refuse it. Python gives an `npud.FindingWarning` on the kernel's line.\n");
    print_rules(FINDINGS);
    puts("\n## Advice\n\n"
         "The kernel is right, but slow. Python gives an `npud.AdviceWarning`. A rule about time\n"
         "speaks only if following it would save both the share and the time in brackets. Those\n"
         "marked † need no launch, so `npuctl check` gives them too.\n");
    print_rules(ADVICE);
    puts(
        "\n## Habits\n\n"
        "Only `npud-verify` gives this advice. It does so whatever the habit costs in its task.\n");
    print_rules(HABITS);
}

static void print_defaults(const struct launch_option *option)
{
    printf(" (default `%s`", option->usual);
    for (size_t i = 0; i < toolchain_count && option->by_toolchain; i++) {
        const struct yaml_node *own = yaml_find(toolchains[i].defaults, option->name);

        if (own)
            printf("; `%s` under `%s`", own->text, toolchains[i].name);
    }
    if (option->on_950)
        printf("; `%s` on a 950", option->on_950);
    if (option->in_scripts)
        printf("; `%s` in Python", option->in_scripts);
    printf(")");
}

static void print_option(const struct launch_option *option)
{
    printf("- **`%s`**", option->name);
    if (option->usual)
        print_defaults(option);
    printf(". %s", option->sentence);
    if (option->choices)
        printf(" It is one of %s.", option->choices);
    if (option->refused)
        printf(" `%s` is an error.", option->refused);
    if (option->variable)
        printf(" **`%s`** sets it.", option->variable);
    if (option->tuned)
        printf(" `npuctl tune` tries %s%s.", option->tuned,
               option->needs_dot    ? " for a kernel with a dot"
               : option->needs_hang ? " for a job that hangs"
                                    : "");
    puts("");
}

static void print_options(void)
{
    static const char *const headings[] = {
        [EFFECT_PLAN] = "Memory and time", [EFFECT_SYNC] = "Synchronisation",
        [EFFECT_VALUES] = "Values",        [EFFECT_REPORT] = "What npud checks and reports",
        [EFFECT_REFUSED] = "Refused",
    };

    puts(
        "\n## Launch options\n\n"
        "Give an option as a keyword of a launch in Python, as in\n"
        "`kernel[grid](x, multibuffer=False)`, with `-O name=value` to npuctl, or under `options`\n"
        "in a job file. An unknown name is an error that gives the nearest one.");
    for (enum option_effect effect = EFFECT_PLAN; effect <= EFFECT_REFUSED; effect++) {
        printf("\n### %s\n\n", headings[effect]);
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            if (option_table[id].effect == effect)
                print_option(&option_table[id]);
        }
    }
    puts("\n### No effect\n\n"
         "npud checks the values of these, and then ignores them. Some do change what a board's\n"
         "compiler does, so leave them out where the verdict matters.\n");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_table[id].effect == EFFECT_NONE)
            printf("`%s`\n", option_name(id));
    }
}

static void print_variables(void)
{
    enum group {
        COMPILE,
        LAUNCH,
        CONNECT,
        DAEMON,
        TOOLS,
    };
    static const char *const headings[] = {
        [COMPILE] = "Compiling",
        [LAUNCH] = "Launching",
        [CONNECT] = "When a client connects",
        [DAEMON] = "When a daemon starts",
        [TOOLS] = "Installing, and the tools",
    };
    static const struct {
        enum group group;
        const char *name, *effect;
    } variables[] = {
#define X(...) {__VA_ARGS__},
        VARIABLE_TABLE(X)
#undef X
    };

    puts("\n## Environment variables\n\n"
         "Those that set a launch option stand with it, above. A Python script may change the\n"
         "variables for compiling and launching as it goes. A private daemon has its client's\n"
         "environment. `ASCEND_LAUNCH_BLOCKING` and `TRITON_ENABLE_TASKQUEUE` change nothing,\n"
         "because every launch waits for its kernel.");
    for (enum group group = COMPILE; group <= TOOLS; group++) {
        printf("\n### %s\n\n", headings[group]);
        for (size_t i = 0; i < COUNT_OF(variables); i++) {
            if (variables[i].group == group)
                printf("- **`%s`**. %s\n", variables[i].name, variables[i].effect);
        }
    }
}

static void print_options_page(void)
{
    puts("# Options and environment variables\n\n"
         "<!-- Written from option_rows.h and variable_rows.h in lib/options by `make "
         "update-interface`. -->\n\n"
         "A [launch option](#launch-options) holds for one kernel, and an\n"
         "[environment variable](#environment-variables) for a whole process. A shared daemon's\n"
         "settings are explained in [`conf/npud.yaml`](../../conf/npud.yaml).");
    print_options();
    print_variables();
}

static bool is_refusal(enum support support)
{
    return support == SUPPORT_REFUSED || support == SUPPORT_DOUBTFUL;
}

static void print_capitalised(const char *text)
{
    printf("%c%s", toupper((unsigned char)text[0]), text + 1);
}

/* Each outcome of a construct, with the toolchains that give it unless all do. */
static void print_outcomes(enum construct id)
{
    static const char *const words[] = {
        [SUPPORT_REFUSED] = "error",
        [SUPPORT_DOUBTFUL] = "`may-be-refused`",
        [SUPPORT_DIFFERS] = "`board-differs`",
        [SUPPORT_DEFECTIVE] = "`known-defect`",
    };
    const char *separator = "";

    for (enum support support = SUPPORT_REFUSED; support < SUPPORT_COUNT; support++) {
        size_t count = 0;

        for (size_t i = 0; i < toolchain_count; i++)
            count += toolchains[i].support[id] == support;
        if (count == 0)
            continue;
        printf("%s%s", separator, words[support]);
        separator = "; ";
        for (size_t i = 0, named = 0; count < toolchain_count && i < toolchain_count; i++) {
            if (toolchains[i].support[id] == support)
                printf("%s`%s`", named++ ? " and " : " under ", toolchains[i].name);
        }
    }
}

/* The constructs that some toolchain refuses, or else the others. */
static void print_constructs(bool refusals)
{
    static const char *const marks[] = {[ALL_CHIPS] = "", [BEFORE_950] = " †", [ONLY_950] = " ‡"};

    for (enum construct id = NO_CONSTRUCT + 1; id < CONSTRUCT_COUNT; id++) {
        const struct construct_info *construct = &construct_table[id];
        bool is_refused = false;

        for (size_t i = 0; i < toolchain_count; i++)
            is_refused |= is_refusal(toolchains[i].support[id]);
        if (is_refused != refusals)
            continue;
        printf("- ");
        print_capitalised(construct->description);
        printf("%s (", marks[construct->chips]);
        print_outcomes(id);
        printf(").\n  ");
        print_capitalised(construct->cure);
        puts(".");
    }
}

static void print_constructs_page(void)
{
    puts("# What the toolchains refuse or compute otherwise\n\n"
         "<!-- Written from lib/soc/construct_table.h and conf/toolchains by `make "
         "update-interface`. -->\n\n"
         "Each entry has a construct, the error or [finding](errors.md#findings) that it draws,\n"
         "and what to write instead. It holds for every toolchain unless it names some.\n"
         "Entries marked † do not apply to the 950 family, and those marked ‡ apply only to it.\n\n"
         "## Refusals\n\n"
         "A refusal that is known to hold is an error, on the line of your kernel. With\n"
         "`permissive=true` or `NPUD_PERMISSIVE=1` it becomes a finding, and the kernel runs.\n"
         "Where only other releases are known to refuse a construct, it is a finding.\n");
    print_constructs(true);
    puts("\n## Other values\n\n"
         "Each entry says what a board does. Python scripts get a board's values for the first\n"
         "three, and all kernels for `x % 0`. For the rest, npud computes what Triton defines.\n"
         "A launch also draws a finding if its grid is empty, or if `tl.max` or `tl.min` skips a\n"
         "NaN, which a board probably returns. A division of int32 draws its finding only in a\n"
         "launch whose dividend reaches 2²⁴.\n");
    print_constructs(false);
}

int main(int argc, char **argv)
{
    const char *page = argc == 2 ? argv[1] : "";
    struct error error;

    if (toolchain_list(&toolchains, &toolchain_count, &error) != STATUS_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    if (strcmp(page, "constructs") == 0)
        print_constructs_page();
    else if (strcmp(page, "errors") == 0)
        print_errors_page();
    else if (strcmp(page, "options") == 0)
        print_options_page();
    else
        return 2;
    return 0;
}
