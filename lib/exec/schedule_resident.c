/*
 * Core c runs programs c, c + cores, c + 2 cores and so on. The cores are visited in order, and
 * each visit lasts until its program ends or polls, so every run of a launch is the same.
 */
#include <stdlib.h>

#include "exec/executor.h"

enum {
    /* After a fault, lower programs get this long to reach one of their own; they may be waiting.
     */
    ROUNDS_AFTER_FAULT = 1 << 16
};

struct core {
    uint64_t program;
    const struct instruction *resume; /* NULL if the program has yet to start */
    struct frame frame;               /* held only while it is suspended */
};

struct residents {
    struct machine *machine;
    struct core *cores;
    size_t core_count;
    struct frame *spares; /* frames in which the prologue has run; at most one for each core */
    size_t spare_count;
};

static bool take_frame(struct residents *residents)
{
    struct machine *machine = residents->machine;

    if (residents->spare_count) {
        machine->frame = residents->spares[--residents->spare_count];
        return true;
    }
    machine->frame = (struct frame){0};
    if (!frame_reserve(&machine->frame, machine->executable))
        return false;
    machine_run(machine, machine->executable->instructions);
    return true;
}

static bool visit(struct residents *residents, struct core *core)
{
    struct machine *machine = residents->machine;
    const struct executable *executable = machine->executable;
    const struct instruction *start =
        &executable->instructions[executable->blob.header.program_start];

    machine->journal.program = core->program;
    if (machine->trace) {
        machine->trace->is_resident = true;
        machine->trace->cores = 7;
        machine->trace->core = (unsigned)(core - residents->cores);
    }
    if (core->resume)
        machine->frame = core->frame;
    else if (!take_frame(residents))
        return false;

    if (machine_run(machine, core->resume ? core->resume : start) == STOP_YIELD) {
        *core = (struct core){core->program, machine->resume, machine->frame};
    } else {
        residents->spares[residents->spare_count++] = machine->frame;
        *core = (struct core){.program = core->program + residents->core_count};
    }
    return true;
}

static bool run_rounds(struct residents *residents)
{
    const struct journal *journal = &residents->machine->journal;
    unsigned rounds_left = ROUNDS_AFTER_FAULT;

    for (bool is_busy = true; is_busy && rounds_left;) {
        is_busy = false;
        for (size_t i = 0; i < residents->core_count; i++) {
            struct core *core = &residents->cores[i];
            if (!turns_is_wanted(journal->turns, core->program))
                continue;
            is_busy = true;
            if (!visit(residents, core))
                return false;
        }
        rounds_left -= journal->outcome->fault.status != STATUS_OK;
    }
    return true;
}

enum status run_resident(struct executor *executor, uint64_t total, struct error *error)
{
    struct machine *machine = &executor->machines[0];
    struct frame own_frame = machine->frame;
    size_t count = (size_t)MIN_OF(total, MAX_OF(machine->launch->cores, 1));
    struct residents residents = {machine, calloc(count, sizeof(struct core)), count,
                                  calloc(count, sizeof(struct frame)), 0};
    bool has_memory = residents.cores && residents.spares;

    if (has_memory) {
        for (size_t i = 0; i < count; i++)
            residents.cores[i].program = i;
        machine->journal.has_turn = true;
        has_memory = run_rounds(&residents);
        journal_close(&machine->journal);

        for (size_t i = 0; i < count; i++)
            frame_discard(&residents.cores[i].frame);
        while (residents.spare_count)
            frame_discard(&residents.spares[--residents.spare_count]);
    }
    free(residents.cores);
    free(residents.spares);
    machine->frame = own_frame;
    return has_memory ? STATUS_OK : error_out_of_memory(error);
}
