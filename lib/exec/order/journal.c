#include "exec/order/journal.h"

#include "base/checked.h"

enum {
    MAX_JOURNAL_SIZE = 1 << 20 /* a thread with more to write down waits for its turn instead */
};

enum entry_kind {
    ENTRY_UPDATE,
    ENTRY_LANES,
    ENTRY_PRINT,
    ENTRY_FINDING,
};

/* Followed by `size` bytes, padded to a multiple of 8. */
struct entry {
    enum entry_kind kind;
    uint32_t size;
    const struct update *update;
    unsigned char *memory;
};

void outcome_reset(struct outcome *outcome)
{
    buffer_clear(&outcome->output);
    atomic_store_explicit(&outcome->is_output_full, false, memory_order_relaxed);
    outcome->finding_count = 0;
    outcome->fault.status = STATUS_OK;
    outcome->faulty_program = NO_PROGRAM;
}

static void add_output(struct outcome *outcome, const char *line, size_t size)
{
    static const char notice[] = "(the kernel printed more, which was dropped)\n";

    if (outcome->is_output_full)
        return;
    outcome->is_output_full = outcome->output.size + size + sizeof notice > LAUNCH_MAX_OUTPUT;
    if (outcome->is_output_full)
        buffer_puts(&outcome->output, notice);
    else
        buffer_append(&outcome->output, line, size);
}

static void add_finding(struct outcome *outcome, const struct finding *finding)
{
    for (size_t i = 0; i < outcome->finding_count; i++) {
        const struct finding *known = &outcome->findings[i];
        if (known->rule == finding->rule && strcmp(known->source, finding->source) == 0)
            return;
    }
    if (outcome->finding_count < LAUNCH_MAX_FINDINGS)
        outcome->findings[outcome->finding_count++] = *finding;
}

/* What follows a lower program's fault would not have happened on one thread. */
static bool is_void(const struct journal *journal)
{
    return journal->outcome->faulty_program < journal->program;
}

static void replay(struct journal *journal, const struct entry *entry, const void *bytes)
{
    if (is_void(journal))
        return;
    if (entry->kind == ENTRY_UPDATE)
        update_apply(entry->update, entry->memory, bytes, NULL,
                     entry->size / dtype_size(entry->update->dtype));
    else if (entry->kind == ENTRY_LANES)
        update_apply_lanes(entry->update, bytes, entry->size / sizeof(struct lane_update));
    else if (entry->kind == ENTRY_PRINT)
        add_output(journal->outcome, bytes, entry->size);
    else
        add_finding(journal->outcome, bytes);
}

void journal_settle(struct journal *journal)
{
    if (!journal->has_turn)
        turns_wait(journal->turns, journal->thread);
    journal->has_turn = true;

    for (size_t at = 0; at < journal->entries.size;) {
        const struct entry *entry = (const void *)(journal->entries.data + at);
        replay(journal, entry, entry + 1);
        at += sizeof *entry + align_up(entry->size, sizeof(uint64_t));
    }
    buffer_clear(&journal->entries);
    journal->touched = 0;
}

void journal_close(struct journal *journal)
{
    if (journal->entries.size)
        journal_settle(journal);
    journal->has_turn = false;
}

/* Running out of memory is no error here: waiting for the turn needs none. */
static bool write_down(struct journal *journal, const struct entry *entry, const void *bytes)
{
    size_t size = sizeof *entry + align_up(entry->size, sizeof(uint64_t));

    if (journal->entries.size + size > MAX_JOURNAL_SIZE ||
        turns_is_mine(journal->turns, journal->thread))
        return false;

    struct entry *room = buffer_extend(&journal->entries, size);
    if (!room)
        return false;
    *room = *entry;
    memcpy(room + 1, bytes, entry->size);
    return true;
}

static void record(struct journal *journal, const struct entry *entry, const void *bytes)
{
    if (!journal->has_turn) {
        if (write_down(journal, entry, bytes))
            return;
        journal_settle(journal);
    }
    replay(journal, entry, bytes);
}

static void record_update(struct journal *journal, const struct entry *entry, const void *bytes,
                          size_t allocation)
{
    record(journal, entry, bytes);
    if (!journal->has_turn)
        journal->touched |= UINT64_C(1) << allocation % 64;
}

void journal_update(struct journal *journal, const struct update *update, size_t allocation,
                    unsigned char *memory, const unsigned char *values,
                    const unsigned char *compared, size_t count)
{
    if (compared) {
        journal_settle(journal);
        if (!is_void(journal))
            update_apply(update, memory, values, compared, count);
        return;
    }

    uint32_t size = (uint32_t)(count * dtype_size(update->dtype));
    record_update(journal, &(struct entry){ENTRY_UPDATE, size, update, memory}, values, allocation);
}

void journal_update_lanes(struct journal *journal, const struct update *update, size_t allocation,
                          const struct lane_update *lanes, size_t count)
{
    uint32_t size = (uint32_t)(count * sizeof *lanes);

    record_update(journal, &(struct entry){ENTRY_LANES, size, update, NULL}, lanes, allocation);
}

void journal_print(struct journal *journal, const char *line, size_t size)
{
    record(journal, &(struct entry){.kind = ENTRY_PRINT, .size = (uint32_t)size}, line);
}

void journal_finding(struct journal *journal, const struct finding *finding)
{
    record(journal, &(struct entry){.kind = ENTRY_FINDING, .size = sizeof *finding}, finding);
}

void journal_fault(struct journal *journal, const struct error *fault)
{
    turns_stop_after(journal->turns, journal->program);
    journal_settle(journal);
    if (is_void(journal))
        return;
    journal->outcome->fault = *fault;
    journal->outcome->faulty_program = journal->program;
    journal->outcome->hang = HANG_DEADLOCK; /* the only hang that the model of the chip finds */
}

void journal_hang(struct journal *journal, const struct hang_report *report)
{
    struct error fault;

    hang_report_finish(report, &fault);
    journal_fault(journal, &fault);
    if (!is_void(journal))
        journal->outcome->hang = report->kind;
}
