#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "server/space.h"
#include "server/worker/findings.h"
#include "server/worker/orders.h"
#include "wire/region_file.h"
#include "wire/views.h"

/* ---- Clients' memory, which stays mapped between launches ---- */

struct mapped_space {
    struct list in_worker;
    uint64_t id;
    struct space space;
};

static enum status map_region(struct region *region, struct error *error)
{
    void *host = region_file_map(region->fd, region->size);

    if (host == MAP_FAILED)
        return error_set(error, STATUS_REFUSED, "cannot map %" PRIu64 " bytes of device memory: %s",
                         region->size, strerror(errno));
    close(region->fd);
    region->fd = -1;
    region->host = host;
    return STATUS_OK;
}

static void unmap_region(struct region *region)
{
    munmap(region->host, region->size);
}

static struct mapped_space *find_space(struct worker_state *worker, uint64_t id)
{
    for (struct list *at = worker->spaces.next; at != &worker->spaces; at = at->next) {
        struct mapped_space *mapped = CONTAINER_OF(at, struct mapped_space, in_worker);

        if (mapped->id == id)
            return mapped;
    }
    return NULL;
}

static struct space *find_or_add_space(struct worker_state *worker, uint64_t id)
{
    struct mapped_space *mapped = find_space(worker, id);

    if (mapped)
        return &mapped->space;
    mapped = malloc(sizeof *mapped);
    if (!mapped)
        return NULL;
    *mapped =
        (struct mapped_space){.id = id, .space = {.on_open = map_region, .on_close = unmap_region}};
    list_append(&worker->spaces, &mapped->in_worker);
    return &mapped->space;
}

static void free_space(struct mapped_space *mapped)
{
    list_remove(&mapped->in_worker);
    space_release(&mapped->space);
    free(mapped);
}

void worker_forget_space(struct worker_state *worker, uint64_t id)
{
    struct mapped_space *mapped = find_space(worker, id);

    if (mapped)
        free_space(mapped);
}

static void empty_slot(struct chip_kernel **slot)
{
    chip_kernel_free(*slot);
    *slot = NULL;
}

void worker_forget_all(struct worker_state *worker)
{
    for (struct list *link; (link = list_take_first(&worker->spaces));)
        free_space(CONTAINER_OF(link, struct mapped_space, in_worker));
    for (size_t i = 0; i < WORKER_SLOTS; i++)
        empty_slot(&worker->slots[i]);
}

/* ---- Launches ---- */

/* Brings the client's memory and the kernel's slot to the state that the daemon expects. */
static enum status prepare(struct worker_state *worker, const Wire__LaunchOrder *order,
                           struct fd_list *attached, struct launch *out_launch, struct error *error)
{
    const Wire__Launch *wanted = order->launch;
    struct chip_kernel **slot = &worker->slots[order->slot];
    struct space *space = find_or_add_space(worker, order->space);

    if (!space)
        return error_out_of_memory(error);
    TRY(space_apply(space, order->changes, attached, error));
    if (order->blob.len > 0) {
        empty_slot(slot);
        TRY(chip_kernel_load(worker->chip, order->blob.data, order->blob.len, slot, error));
    }

    const struct allocation_table *visible = &space->devices[device_place(wanted->device)];
    *out_launch = (struct launch){.grid = {wanted->grid[0], wanted->grid[1], wanted->grid[2]},
                                  .args = wanted->args,
                                  .arg_count = wanted->n_args,
                                  .allocations = visible->sorted,
                                  .allocation_count = visible->count,
                                  .cores = order->cores,
                                  .has_chunk_states = wanted->has_chunk_states,
                                  .strict = wanted->strict,
                                  .keeps_undo_log = order->keeps_undo_log,
                                  .ir_name = order->ir_name};
    return STATUS_OK;
}

_Static_assert((int)MAX_VIEW_RANK <= MAX_TENSOR_RANK &&
                   (int)MAX_VIEW_ELEMENT_SIZE <= MAX_ELEMENT_SIZE,
               "the executor takes any view that the daemon admits");

/* The launch borrows from `wanted`, and from the two buffers. */
static enum status add_tensors(struct launch *launch, const Wire__Launch *wanted,
                               struct buffer *views, struct buffer *uses, struct error *error)
{
    size_t position = 0;

    for (struct wire_view wire; next_wire_view(wanted, &position, &wire); launch->view_count++) {
        struct tensor_view view = {(uint32_t)wire.param, (uint32_t)wire.element_size, wire.rank,
                                   wire.sizes, wire.strides};
        buffer_append(views, &view, sizeof view);
    }
    for (size_t i = 0; i < wanted->n_stream_uses; i++) {
        const Wire__StreamUse *wire = wanted->stream_uses[i];
        struct stream_use use = {wire->stream, wire->writes,   wire->start,
                                 wire->end,    wire->row_size, wire->row_step};
        buffer_append(uses, &use, sizeof use);
    }
    launch->views = (const void *)views->data;
    launch->stream_uses = (const void *)uses->data;
    launch->stream_use_count = wanted->n_stream_uses;
    return views->failed || uses->failed ? error_out_of_memory(error) : STATUS_OK;
}

/* The launch then borrows its allocations from `all`. */
static enum status add_absent(struct launch *launch, const Wire__Launch *wanted, struct buffer *all,
                              struct error *error)
{
    if (wanted->n_absent == 0 || wanted->question) /* a replay needs values */
        return STATUS_OK;
    for (size_t i = 0; i < launch->allocation_count; i++) {
        const struct allocation *real = &launch->allocations[i];

        if (real->address + real->size < ABSENT_START)
            buffer_append(all, real, sizeof *real);
    }
    for (size_t i = 0; i < wanted->n_absent; i += 2) {
        struct allocation absent = {wanted->absent[i], wanted->absent[i + 1], .is_absent = true};
        buffer_append(all, &absent, sizeof absent);
    }
    launch->allocations = (const void *)all->data;
    launch->allocation_count = all->size / sizeof *launch->allocations;
    launch->has_absent = true;
    return all->failed ? error_out_of_memory(error) : STATUS_OK;
}

static double imbalance_of(const struct chip_report *timed)
{
    if (!timed->usage.program || timed->usage.load.total_cycles == 0)
        return 0;

    uint64_t places = MIN_OF(timed->usage.program_count, timed->usage.program->header.places);
    return (double)timed->usage.load.cycles * (double)places /
           (double)timed->usage.load.total_cycles;
}

static double flags_us_of(const struct usage *usage)
{
    return usage->program ? (double)usage->load.flag_sets * usage->program->header.timing.flag_us
                          : 0;
}

static enum status answer_with_report(struct worker_state *worker, const struct chip_report *timed,
                                      const struct advice_list *advice, struct l2_contents *l2,
                                      const struct buffer *profile, enum status status,
                                      struct error *error)
{
    const struct launch_report *report = &timed->launch;
    Wire__Finding findings[LAUNCH_MAX_FINDINGS + MAX_ADVICE], *finding_pointers[COUNT_OF(findings)];
    Wire__Outcome outcome = WIRE__OUTCOME__INIT;
    Wire__Report wire = WIRE__REPORT__INIT;

    wire.output.data = (uint8_t *)report->output;
    wire.output.len = report->output_size;
    wire.findings = finding_pointers;
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        findings[wire.n_findings++] =
            wire_finding(finding->rule, finding->source, finding->message);
    }
    for (size_t i = 0; i < advice->count; i++) {
        findings[wire.n_findings++] = wire_advice(&advice->items[i]);
        wire.given_advice |= 1U << advice->items[i].rule;
    }
    for (size_t i = 0; i < wire.n_findings; i++)
        finding_pointers[i] = &findings[i];
    wire.extents = (uint64_t *)report->extents;
    wire.n_extents = report->extent_count * (sizeof *report->extents / sizeof *wire.extents);
    wire.device_us = timed->device_us;
    wire.imbalance = status == STATUS_OK ? imbalance_of(timed) : 0;
    wire.flags_us = status == STATUS_OK ? flags_us_of(&timed->usage) : 0;
    wire.touched_bytes = timed->usage.load.first_bytes;
    wire.profile = (ProtobufCBinaryData){profile->size, (uint8_t *)profile->data};
    outcome.report = &wire;
    outcome.usual_us = timed->usual_us;
    outcome.l2 = (ProtobufCBinaryData){l2_contents_size(l2), (uint8_t *)l2};
    outcome.is_deadlock = status == STATUS_HANG && report->hang == HANG_DEADLOCK;
    return worker_answer(worker, &outcome, status, error);
}

static enum status run(struct worker_state *worker, const Wire__LaunchOrder *order,
                       const struct launch *launch, struct error *error)
{
    const struct chip_kernel *kernel = worker->slots[order->slot];
    const Wire__ProfileRequest *wanted = order->launch->profile;
    struct buffer profile = {0};
    struct arena arena = {0};
    struct advice_list advice = {0};
    struct chip_report report;
    struct l2_contents l2;

    l2_contents_read(&l2, order->l2.data, order->launch->cold_l2 ? 0 : order->l2.len);
    enum status status =
        wanted ? chip_profile(worker->chip, kernel, launch, &l2,
                              &(struct profile_request){wanted->wants_detail, wanted->cores},
                              &profile, &report, error)
               : chip_run(worker->chip, kernel, launch, &l2, &report, error);
    if (status == STATUS_OK && order->launch->wants_advice && report.usage.program)
        advise_on_launch(&report.usage, order->launch->known_advice,
                         order->launch->advice_is_unasked, order->ir_name, &arena, &advice);
    status = answer_with_report(worker, &report, &advice, &l2, &profile, status, error);
    arena_release(&arena);
    buffer_release(&profile);
    return status;
}

enum status worker_launch(struct worker_state *worker, const Wire__LaunchOrder *order,
                          struct fd_list *attached, struct error *error)
{
    Wire__Outcome refusal = WIRE__OUTCOME__INIT;
    struct buffer views = {0}, uses = {0}, allocations = {0};
    struct launch launch;

    if (!worker->chip) {
        /*
         * A new worker may get the threads or memory that ran out, but a bad setting would recur.
         */
        *error = worker->executor_error;
        refusal.unfit = error->status != STATUS_BAD_INPUT;
        return worker_answer(worker, &refusal, error->status, error);
    }

    enum status status = prepare(worker, order, attached, &launch, error);
    if (status == STATUS_OK)
        status = add_tensors(&launch, order->launch, &views, &uses, error);
    if (status == STATUS_OK)
        status = add_absent(&launch, order->launch, &allocations, error);
    refusal.unfit = true;
    if (status != STATUS_OK)
        status = worker_answer(worker, &refusal, status, error);
    else
        status = (order->launch->question ? worker_replay : run)(worker, order, &launch, error);
    buffer_release(&views);
    buffer_release(&uses);
    buffer_release(&allocations);
    return status;
}
