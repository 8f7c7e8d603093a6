/* Estimates each rule's gain by timing the launch again without its cause. */
#include <math.h>
#include <stdarg.h>

#include "advice/cost_groups.h"
#include "device/sync/sync.h"

#define ADVICE(id, ...) \
    _Static_assert(RULE_##id < 32, "the protocol has a bit for each rule of advice");
#define FINDING(...)
RULE_TABLE(ADVICE, FINDING)
#undef ADVICE
#undef FINDING

double saving_with_load(const struct adviser *adviser, const struct load *load)
{
    return adviser->device_us - cost_launch_us(&adviser->program->header, load);
}

struct load load_without(const struct adviser *adviser, double cycles)
{
    struct load load = adviser->usage->load;
    double kept = fmax(0, 1 - cycles / (double)MAX_OF(load.total_cycles, 1));

    load.cycles = (uint64_t)((double)load.cycles * kept);
    load.total_cycles = (uint64_t)((double)load.total_cycles * kept);
    load.l1_cycles *= kept;
    load.l1_first_loads *= kept;
    load.l1_largest.later_stalls *= kept;
    return load;
}

double saving_of_cycles(const struct adviser *adviser, double cycles)
{
    struct load load = load_without(adviser, cycles);

    return saving_with_load(adviser, &load);
}

bool is_worth_saying(const struct adviser *adviser, double saving_us)
{
    const struct rule *rule = &rule_table[adviser->rule];

    return saving_us >= fmax(rule->least_us, adviser->least_us) &&
           saving_us >= rule->least_share * adviser->device_us;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static void insert(struct advice_list *list, struct advice advice)
{
    size_t at = 0;

    for (size_t i = 0; i < list->count; i++) {
        const struct advice *other = &list->items[i];

        if (other->rule == advice.rule && is_same_text(other->source, advice.source))
            return;
        at += other->share >= advice.share;
    }
    if (at == MAX_ADVICE || !advice.message)
        return;
    list->count = MIN_OF(list->count + 1, MAX_ADVICE);
    memmove(&list->items[at + 1], &list->items[at], (list->count - at - 1) * sizeof advice);
    list->items[at] = advice;
}

static bool is_timed(const struct adviser *adviser)
{
    return rule_table[adviser->rule].least_us > 0;
}

static struct advice new_advice(const struct adviser *adviser, const char *file, unsigned line,
                                const char *message)
{
    struct advice advice = {.rule = adviser->rule,
                            .message = arena_strndup(adviser->arena, message, strlen(message)),
                            .is_estimate = is_timed(adviser) && adviser->is_estimate};
    char source[ERROR_SOURCE_SIZE];

    if (file) {
        error_format_source(source, file, line);
        advice.source = arena_strndup(adviser->arena, source, strlen(source));
    }
    return advice;
}

void advise_at(struct adviser *adviser, const char *file, unsigned line, const char *message)
{
    insert(adviser->list, new_advice(adviser, file, line, message));
}

static const char *file_of(const struct adviser *adviser, struct place place)
{
    return place.file ? adviser->program->text + place.file : adviser->ir_name;
}

void advise_without_gain(struct adviser *adviser, struct place place, const char *format, ...)
{
    struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    advise_at(adviser, file_of(adviser, place), place.line, buffer_text(&message));
    buffer_release(&message);
}

void advise(struct adviser *adviser, struct place place, double saving_us, const char *format, ...)
{
    double share = is_timed(adviser) && !adviser->is_estimate ? saving_us / adviser->device_us : 0;
    struct buffer message = {0};
    va_list args;

    if (!is_worth_saying(adviser, saving_us))
        return;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    if (share > 0)
        buffer_printf(&message, " (about %.0f%% of the simulated time)", fmin(100 * share, 99));

    struct advice advice =
        new_advice(adviser, file_of(adviser, place), place.line, buffer_text(&message));
    advice.share = share;
    insert(adviser->list, advice);
    buffer_release(&message);
}

static struct adviser adviser_for(const struct usage *usage, struct arena *arena,
                                  struct advice_list *list)
{
    list->count = 0;
    return (struct adviser){
        .usage = usage,
        .program = usage->program,
        .device_us = cost_launch_us(&usage->program->header, &usage->load),
        .arena = arena,
        .list = list,
    };
}

/* Leaves out the `known` rules, and those that need more saved than the whole launch takes. */
static void apply_rules(struct adviser *adviser, enum advice_stage stage, uint32_t known)
{
    static void (*const functions[RULE_COUNT])(struct adviser *) = {
#define ADVICE(id, name, function, ...) [RULE_##id] = function,
#define FINDING(...)
        RULE_TABLE(ADVICE, FINDING)
#undef ADVICE
#undef FINDING
    };
    double most_us = saving_with_load(adviser, &(struct load){0});
    struct cost_groups costs;

    costs.is_filled = false;
    adviser->costs = &costs;
    for (enum rule_id id = 0; id < RULE_COUNT; id++) {
        const struct rule *rule = &rule_table[id];

        adviser->rule = id;
        if (rule->stages & stage && !(known >> id & 1) &&
            fmax(rule->least_us, adviser->least_us) <= fmax(most_us, 0))
            functions[id](adviser);
    }
    adviser->costs = NULL;
}

void advise_on_launch(const struct usage *usage, uint32_t known, bool is_unasked,
                      const char *ir_name, struct arena *arena, struct advice_list *out_list)
{
    struct adviser adviser = adviser_for(usage, arena, out_list);

    adviser.ir_name = ir_name;
    adviser.least_us = is_unasked ? LEAST_UNASKED_US : 0;
    apply_rules(&adviser, AT_LAUNCH, known);
}

/* One program that passes each segment once, a step at a time, and moves whole tiles. */
static struct load imagine_program(const struct program *program, struct tally *tally)
{
    struct load load = {.active_cores = 1};

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        struct segment segment = program->segments[id];

        tally->passes[id][HALF_CUBE] = tally->passes[id][HALF_VECTOR] = 1;
        for (uint32_t i = segment.first; i < segment.first + segment.count; i++) {
            const struct operation *operation = &program->operations[i];
            const struct action *action = &operation->action;
            uint32_t size = (uint32_t)dtype_size(action->dtype);

            load.cycles += operation->cycles + operation->latency;
            if (action->site && action->cause == CAUSE_STRIDED && !action->fills_gaps)
                tally->sites[action->site] = traffic_of(
                    (struct trace_record){.bytes = (uint32_t)action->elements * size, .run = size});
        }
    }
    load.total_cycles = load.cycles;
    return load;
}

enum status advise_on_kernel(const struct compiled_kernel *kernel, struct arena *arena,
                             struct advice_list *out_list, struct error *error)
{
    struct program program;
    struct tally tally = {0};

    TRY(program_load(arena, kernel->schedule, kernel->schedule_size, &program, error));
    if (!tally_start(&tally, &program.header)) {
        tally_release(&tally);
        return error_out_of_memory(error);
    }

    struct usage usage = {&program, &tally, imagine_program(&program, &tally), 1};
    struct adviser adviser = adviser_for(&usage, arena, out_list);
    adviser.is_estimate = true;
    adviser.plan = kernel->synced_plan->plan;
    apply_rules(&adviser, AT_COMPILE, 0);
    tally_release(&tally);
    return STATUS_OK;
}
