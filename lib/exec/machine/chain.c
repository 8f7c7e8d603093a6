/* Opens the windows of a chain's loads and stores, and runs alone those that get none. */
#include "exec/machine/chain.h"

#include "exec/checks/quotients.h"

struct run {
    struct machine *machine;
    const struct chain *chain;
    bool has_gaps; /* between the rows of some window */
    size_t window_count;
    const struct instruction *late_stores; /* from here on they have no window, and run alone */
    struct port_location places[MAX_PORTS];
    struct window windows[MAX_CHAIN_LENGTH];
};

static void place_in_frame(struct run *run)
{
    for (size_t i = 0; i < run->chain->moving_count; i++) {
        const struct port *port = &run->chain->ports[run->chain->moving[i]];

        run->places[run->chain->moving[i]] =
            (struct port_location){run->machine->frame.bytes + port->offset,
                                   {port->steps[PLANES], port->steps[ROWS], port->steps[LANES]},
                                   false};
    }
}

/* If the access gets a window, its port moves there from the frame. */
ALWAYS_INLINE enum window_outcome look_through(struct run *run, const struct access_link *link)
{
    enum window_outcome outcome =
        open_window(run->machine, &link->window, run->windows, run->window_count);

    if (outcome == WINDOW_OPEN) {
        const struct window *window = &run->windows[run->window_count++];
        struct port_location *place = &run->places[link->port];

        run->has_gaps |= window->row_step != place->steps[ROWS];
        place->start = window->start;
        place->steps[PLANES] = window->row_step * (ptrdiff_t)run->chain->extent[ROWS];
        place->steps[ROWS] = window->row_step;
        place->is_streamed = window->is_streamed;
    }
    return outcome;
}

/* The rest of the chain is to run one instruction at a time, and wants the loads in the frame. */
static void close_windows(const struct run *run, const struct access_link *end)
{
    for (const struct access_link *load = run->chain->loads; load < end; load++) {
        const struct window_plan *plan = &load->window;
        const struct port_location *from = &run->places[load->port];
        unsigned char *tile = bytes_of(run->machine, &plan->instruction->result);

        for (size_t row = 0; from->start != tile && row < plan->rows; row++)
            memcpy(tile + row * plan->row_size, from->start + (ptrdiff_t)row * from->steps[ROWS],
                   plan->row_size);
    }
}

static bool open_loads(struct run *run, const struct instruction *first)
{
    const struct access_link *load = run->chain->loads, *end = load + run->chain->load_count;

    for (const struct instruction *at = first, *body = run->chain->body; at < body; at++) {
        bool is_member = load < end && load->window.instruction == at;
        enum window_outcome outcome = is_member ? look_through(run, load) : WINDOW_UNFIT;

        if (outcome == WINDOW_FAILED)
            return false;
        if (outcome == WINDOW_UNFIT && !at->run(run->machine, at)) {
            if (run->machine->stop == STOP_TAINTED)
                close_windows(run, load);
            return false;
        }
        load += is_member;
    }
    return true;
}

/* Stores keep their order, so none after one without a window gets one. */
static bool open_stores(struct run *run)
{
    run->late_stores = run->chain->end;
    for (size_t i = 0; i < run->chain->store_count; i++) {
        const struct access_link *store = &run->chain->stores[i];
        enum window_outcome outcome = look_through(run, store);

        if (outcome == WINDOW_FAILED)
            return false;
        if (outcome == WINDOW_UNFIT) {
            run->late_stores = store->window.instruction;
            break;
        }
    }
    return true;
}

const struct instruction *run_chain(struct machine *machine, const struct instruction *instruction)
{
    const struct chain_sum *sum = &instruction->chain->sum;
    alignas(CACHE_LINE) float totals[MAX_SUM_TOTALS];
    struct running_sum running_sum = {totals, sum->width, sum->period, 0, 0};
    struct run run;

    run.machine = machine;
    run.chain = instruction->chain;
    run.has_gaps = false;
    run.window_count = 0;
    place_in_frame(&run);
    if (!open_loads(&run, instruction) || !open_stores(&run))
        return NULL;

    const uint64_t wide_links =
        run_strips(machine, run.chain, run.places, &running_sum, run.has_gaps);
    for (size_t i = 0; i < run.chain->division_count; i++) {
        const struct checked_division *division = &run.chain->divisions[i];

        check_division(machine, division->instruction, wide_links >> division->link & 1);
    }
    for (const struct instruction *store = run.late_stores; store < run.chain->end; store++) {
        if (!store->run(machine, store))
            return NULL;
    }
    if (!sum->instruction)
        return run.chain->end;
    finish_sum(machine, sum, totals);
    return sum->instruction + 1;
}
