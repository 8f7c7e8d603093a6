#include "exec/executor.h"

static void report_hang(struct machine *machine)
{
    struct hang_report report = {.kind = machine->meter.verdict,
                                 .core_type = rules_of(machine)->core_type,
                                 .grid = machine->launch->grid};
    struct blocked_wait wait = {.program = machine->journal.program};

    meter_describe_loop(machine, machine->meter.loop.jump, false, &wait);
    hang_report_add(&report, &wait);
    journal_hang(&machine->journal, &report);
}

static void run_one_by_one(struct machine *machine, uint64_t first, uint64_t end)
{
    const struct instruction *start = program_start(machine->executable);

    for (uint64_t program = first;
         program < end && turns_is_wanted(machine->journal.turns, program); program++) {
        machine->journal.program = program;
        machine->moved = 0;
        meter_restart(&machine->meter);
        if (machine_run(machine, start) == STOP_HUNG)
            report_hang(machine);
        if (machine->access_log.size)
            overlaps_end_program(&machine->checks->overlaps, &machine->access_log);
    }
}

static void run_range(struct executor *executor, unsigned thread, uint64_t first, uint64_t end)
{
    struct machine *machine = &executor->machines[thread];
    const uint64_t size = executor->batches[thread].size;

    for (; size > 1 && end - first >= size && turns_is_wanted(&executor->turns, first);
         first += size) {
        machine->journal.program = first;
        if (!batch_run(machine, &executor->batches[thread]))
            run_one_by_one(machine, first, first + size);
    }
    run_one_by_one(machine, first, end);
}

static void run_programs(void *data, unsigned thread)
{
    struct executor *executor = data;
    struct machine *machine = &executor->machines[thread];
    bool is_ready = false;
    uint64_t first, end;

    while (turns_claim(&executor->turns, thread, &first, &end)) {
        machine->journal.program = first;
        if (!is_ready)
            is_ready = machine_run(machine, machine->executable->instructions) == STOP_END;
        if (is_ready)
            run_range(executor, thread, first, end);
        journal_close(&machine->journal);
    }
    overlaps_commit(&executor->checks.overlaps, &machine->access_log);
}

enum status run_in_parallel(struct executor *executor, uint64_t total, struct error *error)
{
    unsigned threads =
        total == 1 || executor->machines[0].launch->observer ? 1 : executor->thread_count;

    const uint64_t batch_size = batch_size_for(executor->machines, total / threads);
    turns_round_runs(&executor->turns, batch_size);
    for (unsigned i = 0; i < threads; i++) {
        struct machine *machine = &executor->machines[i];
        if (!frame_reserve(&machine->frame, machine->executable) ||
            !batch_prepare(&executor->batches[i], machine->executable, batch_size))
            return error_out_of_memory(error);
    }
    if (threads == 1)
        run_programs(executor, 0);
    else
        thread_pool_run(executor->pool, run_programs, executor);
    return STATUS_OK;
}
