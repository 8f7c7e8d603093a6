#include "compile/lower/tasks.h"

#include "compile/lower/halves.h"
#include "compile/lower/lower.h"
#include "compile/passes/passes.h"
#include "ir/cores.h"

enum {
    MAX_BUDGET_SECONDS = 1000 * 1000
};

static uint64_t budget_ms(const struct compile_request *request, enum option_id id)
{
    uint64_t seconds = option_number(request->options, request->soc, id);
    uint64_t ms = (seconds ? MIN_OF(seconds, MAX_BUDGET_SECONDS) : MAX_BUDGET_SECONDS) * 1000;

    return request->most_budget_ms ? MIN_OF(ms, request->most_budget_ms) : ms;
}

struct code_rules lower_to_tasks(struct context *context, struct op *kernel,
                                 const struct compile_request *request, const struct plan *plan)
{
    enum core_type core_type = plan->core_type;
    bool omits_auto_sync =
        option_flag(request->options, request->soc, OPTION_DISABLE_AUTO_INJECT_BLOCK_SYNC);
    bool is_split = core_type == CORE_MIX && needs_split(kernel, omits_auto_sync);
    struct code_rules rules = {
        .core_type = core_type,
        .task_count = is_split ? HALF_COUNT + kernel_names_sub_blocks(kernel) : 1,
        .deals_in_turn = option_flag(request->options, request->soc, OPTION_ALL_BLOCKS_PARALLEL),
        .loop_budget_ms = budget_ms(request, OPTION_LOOP_BUDGET),
        .work_budget_ms = budget_ms(request, OPTION_WORK_BUDGET),
    };

    if (is_split)
        place_ops(context, &plan->root);
    check_loop_counters(context, kernel);
    lower_buffers(context, kernel);
    lower_signals(context, kernel, core_type);
    if (is_split) {
        split_halves(context, kernel, omits_auto_sync);
        remove_dead_code(context, kernel);
    }
    return rules;
}
