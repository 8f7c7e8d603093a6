/*
 * Takes a chain's domain through its pipeline, which wants whole blocks of packed lanes. Where a
 * port's part of a strip is not that, it is packed into a buffer first, or unpacked from it after.
 */
#include "base/checked.h"
#include "exec/machine/chain.h"

struct strip {
    size_t from[LEVEL_COUNT], extent[LEVEL_COUNT];
};

struct feeder {
    struct machine *machine;
    const struct chain *chain;
    const struct port_location *places;
    struct ports ports;

    /* What each input's buffer holds. An operand that is the same in all rows is packed once. */
    struct packed {
        const unsigned char *from;
        size_t lanes;
    } packed[MAX_PORTS];
    alignas(CACHE_LINE) unsigned char memory[CHAIN_MEMORY];
};

/* As many of these parts as make at most `lanes`, and if possible whole blocks. */
static size_t fit_parts(size_t block, size_t count, size_t part, size_t lanes)
{
    const size_t most = MIN_OF(count, lanes / part);
    const size_t step = block / MIN_OF(part & -part, block);

    return most < step ? most : most - most % step;
}

bool plan_strips(struct chain *chain, struct port *ports, size_t block_lanes)
{
    const size_t block = block_lanes, *extent = chain->extent;
    size_t lane_size = 0, used = 0;

    for (size_t i = 0; i < chain->port_count; i++)
        lane_size += ports[i].kind == PORT_FIXED ? 0 : ports[i].size;

    const size_t room = CHAIN_MEMORY / lane_size / block * block;
    const size_t lanes = MIN_OF(room, chain->goes_by_rows ? block : MAX_STRIP_LANES);
    for (struct port *port = ports; port < ports + chain->port_count; port++) {
        port->buffer = (uint32_t)used;
        used += port->size * (port->kind >= PORT_INPUT   ? lanes
                              : port->kind == PORT_SPILL ? block
                                                         : 0);
    }
    if (chain->goes_by_rows || extent[LANES] > lanes)
        return chain->goes_by_rows && lanes;

    const size_t plane = extent[ROWS] * extent[LANES];
    const bool takes_planes = plane <= lanes;
    chain->strip[PLANES] = takes_planes ? fit_parts(block, extent[PLANES], plane, lanes) : 1;
    chain->strip[ROWS] = takes_planes && chain->strip[PLANES] > 1
                             ? extent[ROWS]
                             : fit_parts(block, extent[ROWS], extent[LANES], lanes);
    return true;
}

ALWAYS_INLINE unsigned char *start_of(const struct port_location *place, const struct strip *strip)
{
    return place->start + (ptrdiff_t)strip->from[PLANES] * place->steps[PLANES] +
           (ptrdiff_t)strip->from[ROWS] * place->steps[ROWS] +
           (ptrdiff_t)strip->from[LANES] * place->steps[LANES];
}

ALWAYS_INLINE bool is_packed(const struct port_location *place, const size_t *extent)
{
    const ptrdiff_t row_size = place->steps[LANES] * (ptrdiff_t)extent[LANES];

    return row_size && (extent[ROWS] == 1 || place->steps[ROWS] == row_size) &&
           (extent[PLANES] == 1 || place->steps[PLANES] == row_size * (ptrdiff_t)extent[ROWS]);
}

/* Copies a port's part of the strip into its buffer, or for an output the other way. */
static void repack(struct feeder *feeder, uint8_t number, const struct strip *strip)
{
    const struct kernels *kernels = feeder->machine->kernels;
    const struct port *port = &feeder->chain->ports[number];
    const struct port_location *place = &feeder->places[number];
    const ptrdiff_t size = port->size, row_size = size * (ptrdiff_t)strip->extent[LANES];
    const bool is_output = port->kind == PORT_OUTPUT;
    copy_kernel *copy = place->is_streamed ? kernels->stream : moves_for(kernels, port->size)->copy;
    unsigned char *outside = start_of(place, strip), *buffer = feeder->memory + port->buffer;
    struct plane plane = {strip->extent[ROWS],
                          strip->extent[LANES],
                          is_output ? place->steps[ROWS] : row_size,
                          size,
                          is_output ? row_size : place->steps[ROWS],
                          place->steps[LANES]};
    size_t planes = strip->extent[PLANES];

    if (place->steps[PLANES] == place->steps[ROWS] * (ptrdiff_t)plane.rows) {
        plane.rows *= planes;
        planes = 1;
    }
    for (; planes--; outside += place->steps[PLANES], buffer += row_size * (ptrdiff_t)plane.rows)
        copy(is_output ? outside : buffer, is_output ? buffer : outside, &plane);
}

ALWAYS_INLINE void run_pipeline(struct feeder *feeder, const struct block_rows *rows)
{
    const struct pipeline_kernels *pipeline = feeder->machine->kernels->pipeline;
    struct prefetcher *prefetcher = &feeder->machine->prefetcher;
    const size_t blocks = rows->count * rows->lanes >> __builtin_ctzl(pipeline->block_lanes);

    pipeline->run(
        feeder->chain->stages, &feeder->ports, rows, &prefetcher->lookahead,
        prefetcher_lines(prefetcher, pipeline->block_lanes * feeder->chain->effort, blocks));
}

ALWAYS_INLINE void run_strip(struct feeder *feeder, const struct strip *strip)
{
    const struct chain *chain = feeder->chain;
    const struct pipeline_kernels *pipeline = feeder->machine->kernels->pipeline;
    const size_t lanes = strip->extent[PLANES] * strip->extent[ROWS] * strip->extent[LANES];
    const bool is_whole = (lanes & (pipeline->block_lanes - 1)) == 0;
    uint8_t outputs[MAX_PORTS];
    size_t output_count = 0;

    for (size_t i = 0; i < chain->moving_count; i++) {
        const uint8_t number = chain->moving[i];
        const struct port *port = &chain->ports[number];
        const struct port_location *place = &feeder->places[number];
        struct packed *packed = &feeder->packed[number];
        unsigned char *start = start_of(place, strip);
        bool is_direct = port->kind == PORT_COLUMN || (is_whole && is_packed(place, strip->extent));

        feeder->ports.at[number] = is_direct ? start : feeder->memory + port->buffer;
        feeder->ports.is_streamed[number] =
            is_direct && place->is_streamed && (uintptr_t)start % CACHE_LINE == 0;
        if (is_direct)
            continue;
        if (port->kind == PORT_OUTPUT) {
            outputs[output_count++] = number;
        } else if (packed->from != start || packed->lanes < lanes) {
            *packed = (struct packed){start, lanes};
            repack(feeder, number, strip);
        }
    }
    feeder->ports.first_lane =
        (strip->from[PLANES] * chain->extent[ROWS] + strip->from[ROWS]) * chain->extent[LANES] +
        strip->from[LANES];
    run_pipeline(feeder, &(struct block_rows){1, lanes, 0, NULL});
    for (size_t i = 0; i < output_count; i++)
        repack(feeder, outputs[i], strip);
}

/* The whole blocks of a packed run need no buffers, and so go as one strip of any length. */
static void run_line(struct feeder *feeder, size_t plane, size_t row, size_t length)
{
    const size_t rest = length & (feeder->machine->kernels->pipeline->block_lanes - 1);

    for (size_t done = 0, part = length - rest; done < length; done += part, part = rest) {
        if (part)
            run_strip(feeder, &(struct strip){{plane, row, done}, {1, 1, part}});
    }
}

/* Once the first row has set the ports up, rows of whole blocks need only move them on. */
static void run_long_rows(struct feeder *feeder, size_t plane)
{
    const struct chain *chain = feeder->chain;
    const size_t length = chain->extent[LANES];
    bool is_plain = (length & (feeder->machine->kernels->pipeline->block_lanes - 1)) == 0;
    struct port_step steps[MAX_PORTS];
    struct block_rows rest = {chain->extent[ROWS] - 1, length, 0, steps};

    run_line(feeder, plane, 0, length);
    for (size_t i = 0; i < chain->moving_count; i++) {
        const uint8_t number = chain->moving[i];
        const ptrdiff_t step = feeder->places[number].steps[ROWS];

        is_plain &= !feeder->ports.is_streamed[number] || step % CACHE_LINE == 0;
        if (step)
            steps[rest.step_count++] = (struct port_step){number, step};
    }
    if (!is_plain || rest.count == 0) {
        for (size_t row = 1; row < chain->extent[ROWS]; row++)
            run_line(feeder, plane, row, length);
        return;
    }
    for (size_t i = 0; i < rest.step_count; i++)
        feeder->ports.at[steps[i].port] += steps[i].bytes;
    feeder->ports.first_lane += length;
    run_pipeline(feeder, &rest);
}

static void run_short_rows(struct feeder *feeder)
{
    const size_t *extent = feeder->chain->extent, *most = feeder->chain->strip;

    for (size_t plane = 0; plane < extent[PLANES]; plane += most[PLANES]) {
        for (size_t row = 0; row < extent[ROWS]; row += most[ROWS])
            run_strip(feeder,
                      &(struct strip){{plane, row, 0},
                                      {MIN_OF(most[PLANES], extent[PLANES] - plane),
                                       MIN_OF(most[ROWS], extent[ROWS] - row), extent[LANES]}});
    }
}

uint64_t run_strips(struct machine *machine, const struct chain *chain,
                    const struct port_location *places, struct running_sum *sum, bool has_gaps)
{
    const size_t *extent = chain->extent;
    uint64_t wide_divisions = 0;
    struct feeder feeder;

    feeder.ports.wide_divisions = &wide_divisions;
    feeder.ports.reciprocals = machine->reciprocals;
    feeder.ports.sum = sum;
    feeder.machine = machine;
    feeder.chain = chain;
    feeder.places = places;
    for (size_t i = 0; i < chain->port_count; i++) {
        const struct port *port = &chain->ports[i];

        feeder.ports.at[i] = port->kind == PORT_SPILL ? feeder.memory + port->buffer
                                                      : machine->frame.bytes + port->offset;
        feeder.ports.is_streamed[i] = false;
        feeder.packed[i].from = NULL;
    }

    if (chain->is_flat && !has_gaps) {
        run_line(&feeder, 0, 0, extent[PLANES] * extent[ROWS] * extent[LANES]);
    } else if (chain->strip[ROWS]) {
        run_short_rows(&feeder);
    } else {
        for (size_t plane = 0; plane < extent[PLANES]; plane++)
            run_long_rows(&feeder, plane);
    }
    return wide_divisions;
}
