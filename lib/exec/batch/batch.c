#include "exec/batch/batch.h"

#include "exec/checks/watches.h"

uint64_t batch_size_for(const struct machine *machine, uint64_t programs_per_thread)
{
    const struct executable *batched = machine->executable->batched;
    const struct launch *launch = machine->launch;

    /* A batch changes the order of accesses, which shows if the programs race. */
    if (!batched || launch->observer || rules_of(machine)->allows_races ||
        batched->blob.header.batch_size > programs_per_thread)
        return 1;
    return batched->blob.header.batch_size;
}

bool batch_prepare(struct batch *batch, const struct executable *executable, uint64_t size)
{
    batch->is_ready = false;
    batch->pause = batch->wait = 0;
    batch->size = size;
    return size == 1 || frame_reserve(&batch->frame, executable->batched);
}

void batch_release(struct batch *batch)
{
    frame_discard(&batch->frame);
    buffer_release(&batch->records);
    buffer_release(&batch->footprints);
    buffer_release(&batch->overwritten);
    for (size_t i = 0; i < COUNT_OF(batch->access_logs); i++)
        buffer_release(&batch->access_logs[i]);
}

const struct instruction *batch_abandon(struct machine *machine)
{
    machine->batch->is_abandoned = true;
    return machine_suspend(machine, STOP_FAULT, NULL);
}

static bool runs_to_end(struct machine *machine, const struct instruction *start)
{
    meter_restart(&machine->meter);
    return machine_run(machine, start) == STOP_END && !machine->batch->is_abandoned;
}

static bool run_batched_form(struct machine *machine, struct batch *batch)
{
    const struct executable *batched = machine->executable;

    if (!batch->is_ready)
        batch->is_ready = runs_to_end(machine, batched->instructions);
    return batch->is_ready && runs_to_end(machine, program_start(batched));
}

static bool attempt(struct machine *machine, struct batch *batch)
{
    const struct executable *single = machine->executable;
    const struct frame single_frame = machine->frame;

    batch->is_abandoned = false;
    batch->trace = machine->trace;
    if (!batch_log_open(batch))
        return false;

    machine->executable = single->batched;
    machine->frame = batch->frame;
    machine->trace = NULL;
    machine->batch = batch;
    const bool has_ended = run_batched_form(machine, batch);
    machine->batch = NULL;
    machine->trace = batch->trace;
    batch->frame = machine->frame;
    machine->frame = single_frame;
    machine->executable = single;

    if (has_ended)
        batch_log_commit(machine, batch);
    else
        batch_log_roll_back(batch);
    return has_ended;
}

/* Failures in a row are ever further apart, so a launch in which all fail pays for only a few. */
bool batch_run(struct machine *machine, struct batch *batch)
{
    if (batch->wait) {
        batch->wait--;
        return false;
    }

    const bool has_ended = attempt(machine, batch);
    batch->wait = has_ended ? 0 : batch->pause;
    batch->pause = has_ended ? 0 : 2 * batch->pause + 1;
    return has_ended;
}
