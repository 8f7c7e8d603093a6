/* The compiler only marks chains. What is not fit to be one here runs an instruction at a time. */
#include "base/checked.h"
#include "exec/checks/quotients.h"
#include "exec/machine/chain.h"
#include "exec/machine/chain_stages.h"
#include "exec/machine/copy.h"
#include "exec/machine/lane_walk.h"

enum {
    MAX_VALUES = (1 + KERNEL_OPERANDS) * MAX_LINKS,
    MAX_SEGMENTS = 1 << 12,   /* of a tile whose broadcasts get tables of offsets */
    MAX_SEGMENTED_BLOCKS = 2, /* in a row; with more, it is quicker to go row by row */
    MIN_LONG_ROW = 512, /* from here on, a row's ragged end costs less than packing all of it */
};

static_assert((int)MAX_VALUES <= (int)MAX_PORTS, "values and ports are numbered in a byte");

struct planner {
    struct executable *executable;
    struct chain chain;
    const struct shape *domain;
    size_t value_count, link_count, map_count;
    struct port ports[MAX_VALUES];
    struct chain_value values[MAX_VALUES];
    struct code_operand places[MAX_VALUES]; /* in the frame, by which readers find the values */
    struct link links[MAX_LINKS];
    struct access_link loads[MAX_CHAIN_LENGTH], stores[MAX_CHAIN_LENGTH];
    struct checked_division divisions[MAX_CHAIN_LENGTH];
};

static bool has_trait(const struct instruction *instruction, enum code_trait trait)
{
    return instruction->code->traits & trait;
}

static size_t block_lanes(const struct planner *planner)
{
    return planner->executable->kernels->pipeline->block_lanes;
}

/* An axis of the planes is given as the last of them. A level that the domain lacks is packed. */
static struct port port_in_frame(const struct planner *planner, const struct code_operand *operand,
                                 enum port_kind kind)
{
    struct port port = {kind, (uint32_t)dtype_size(operand->dtype), operand->offset, 0, {0}};

    for (unsigned level = LEVEL_COUNT, axis = planner->domain->rank; level-- > 0;) {
        port.steps[level] =
            axis ? dense_stride(planner->domain, operand->axes, --axis, port.size)
                 : port.steps[level + 1] * (ptrdiff_t)planner->chain.extent[level + 1];
    }
    return port;
}

/* A spill may take turns with another, as the two do in the frame. */
static uint8_t add_port(struct planner *planner, struct port port)
{
    for (size_t i = 0; port.kind == PORT_SPILL && i < planner->chain.port_count; i++) {
        const struct port *known = &planner->ports[i];

        if (known->kind == PORT_SPILL && known->offset == port.offset && known->size == port.size)
            return (uint8_t)i;
    }
    planner->ports[planner->chain.port_count] = port;
    return (uint8_t)planner->chain.port_count++;
}

static uint8_t add_value(struct planner *planner, const struct code_operand *operand,
                         enum port_kind kind)
{
    const bool is_output = kind == PORT_OUTPUT, moves = is_output || kind == PORT_INPUT;
    const struct stage_operand home = {add_port(planner, port_in_frame(planner, operand, kind)),
                                       moves ? (uint8_t)dtype_size(operand->dtype) : 0};

    planner->places[planner->value_count] = *operand;
    planner->values[planner->value_count] = (struct chain_value){
        operand->dtype, home, moves || kind == PORT_SPILL ? OPERAND_TILE : OPERAND_FIXED, NULL,
        is_output};
    return (uint8_t)planner->value_count++;
}

static uint8_t value_to_read(struct planner *planner, const struct code_operand *operand)
{
    const bool is_column =
        planner->chain.goes_by_rows && !(operand->axes >> last_axis(planner->domain));

    for (size_t i = planner->value_count; i-- > 0;) {
        const struct code_operand *place = &planner->places[i];

        if (place->storage && place->offset == operand->offset && place->axes == operand->axes &&
            place->dtype == operand->dtype)
            return (uint8_t)i;
    }
    planner->chain.is_flat &= !operand->axes || operand->axes == shape_axes(planner->domain);
    return add_value(planner, operand,
                     !operand->axes ? PORT_FIXED
                     : is_column    ? PORT_COLUMN
                                    : PORT_INPUT);
}

/* Whether the map can read the operand where it lies, and not from a packed copy. */
static bool reads_by_segments(const struct planner *planner, const struct instruction *map,
                              const struct code_operand *operand)
{
    return operand->axes && operand->axes != shape_axes(planner->domain) &&
           planner->chain.extent[LANES] <= MAX_SEGMENTED_BLOCKS * block_lanes(planner) &&
           planner->chain.extent[LANES] % SEGMENT_LANES == 0 &&
           map->count / SEGMENT_LANES <= MAX_SEGMENTS &&
           takes_operand_kind(planner->executable->kernels, map->plan, OPERAND_ROW);
}

/* A ragged block reaches beyond the tile, and so does the table. */
static uint8_t add_segments(struct planner *planner, const struct code_operand *operand)
{
    const struct shape *domain = planner->domain;
    const size_t lanes = shape_count(domain), last = last_axis(domain);
    uint32_t *offsets =
        arena_array(&planner->executable->arena, (lanes + block_lanes(planner)) / SEGMENT_LANES,
                    sizeof *offsets);
    const uint8_t value = add_value(planner, operand, PORT_FIXED);
    uint32_t at[MAX_RANK] = {0};

    planner->places[value].storage = STORAGE_NONE;
    planner->values[value].kind = operand->axes >> last ? OPERAND_ROW : OPERAND_COLUMN;
    planner->values[value].offsets = offsets;
    do {
        for (at[last] = 0; offsets && at[last] < domain->extent[last]; at[last] += SEGMENT_LANES)
            *offsets++ = (uint32_t)(position_along(domain, operand->axes, at) * sizeof(float));
    } while (next_row(domain, at));
    return value;
}

/* What the chain's sum reads last of all need not reach the frame. */
static uint8_t add_result(struct planner *planner, const struct instruction *maker,
                          const struct code_operand *result)
{
    const struct instruction *sum = planner->chain.sum.instruction;
    const bool is_consumed =
        sum && has_trait(sum, CONSUMES_OPERAND) && sum->operands[0].offset == result->offset;

    planner->map_count++;
    return add_value(planner, result,
                     has_trait(maker, IS_TRANSIENT) || is_consumed ? PORT_SPILL : PORT_OUTPUT);
}

/* The operand's elements, in whatever shape, as the lanes of the chain's domain. */
static struct code_operand as_lanes(const struct planner *planner,
                                    const struct code_operand *operand, enum dtype dtype)
{
    return (struct code_operand){STORAGE_DENSE, dtype, shape_axes(planner->domain), 0,
                                 operand->offset};
}

/* Readers go on using the original, which may still be in the accumulator. */
static uint8_t add_move(struct planner *planner, uint8_t from, const struct code_operand *to)
{
    const uint8_t copy = add_value(planner, to, PORT_OUTPUT);

    planner->places[copy].storage = STORAGE_NONE;
    planner->links[planner->link_count++] = (struct link){LINK_MOVE, .arity = 1, {from}, copy};
    return copy;
}

static void link_access(const struct planner *planner, struct access_link *link,
                        const struct instruction *access, uint8_t value)
{
    plan_window(planner->executable, access, &link->window);
    link->port = planner->values[value].home.port;
}

/* One that is kept is read from the frame, as a store may overwrite its window. */
static bool add_load(struct planner *planner, const struct instruction *load)
{
    const uint8_t value = add_value(planner, &load->result, PORT_INPUT);

    link_access(planner, &planner->loads[planner->chain.load_count++], load, value);
    if (!has_trait(load, IS_TRANSIENT))
        planner->places[add_move(planner, value, &load->result)] = load->result;
    return load->variant == 0;
}

/*
 * The check comes after the chain, when only a divisor that is broadcast is sure to be in the
 * frame. The lanes that pad a ragged block may hold anything, and so would pass for wide dividends.
 */
static bool add_division(struct planner *planner, const struct instruction *division)
{
    const axis_set divisor_axes = division->operands[1].axes;

    planner->divisions[planner->chain.division_count++] =
        (struct checked_division){division, (uint8_t)planner->link_count};
    if (!divides_in_f32(division))
        return divisor_axes != shape_axes(planner->domain);
    return !divisor_axes && planner->chain.extent[LANES] % block_lanes(planner) == 0;
}

static bool add_map(struct planner *planner, const struct instruction *map)
{
    const struct map_plan *plan = map->plan;
    struct link link = {LINK_MAP, .map = plan};
    bool has_tile = false;

    for (; link.arity < KERNEL_OPERANDS && map->operands[link.arity].storage; link.arity++) {
        const struct code_operand *operand = &map->operands[link.arity];

        if (!chain_takes_axes(planner->domain, operand->axes))
            return false;
        link.in[link.arity] = reads_by_segments(planner, map, operand)
                                  ? add_segments(planner, operand)
                                  : value_to_read(planner, operand);
        has_tile |= planner->values[link.in[link.arity]].kind != OPERAND_FIXED;
    }
    if (is_checked_division(map) && !add_division(planner, map))
        return false;
    link.out = add_result(planner, map, &map->result);
    planner->links[planner->link_count++] = link;
    planner->chain.effort += plan->effort;
    return plan->kernel && has_tile;
}

/* Each pair of elements is read as one of twice the size. */
static bool add_slice(struct planner *planner, const struct instruction *slice)
{
    const struct code_operand pairs = as_lanes(planner, &slice->operands[0], DTYPE_I64);
    const struct code_operand result = as_lanes(planner, &slice->result, slice->result.dtype);
    const struct pipeline_kernels *pipeline = planner->executable->kernels->pipeline;
    struct link link = {
        LINK_FETCH, .stage = pipeline->alternate_loads[has_trait(slice, TAKES_ODDS)], .arity = 1};

    if (!is_slice_of_pairs(&slice->domain, slice->variant, slice->result.dtype) ||
        slice->count != shape_count(planner->domain))
        return false;
    link.in[0] = value_to_read(planner, &pairs);
    link.out = add_result(planner, slice, &result);
    planner->links[planner->link_count++] = link;
    planner->chain.effort++;
    return true;
}

static void add_sum(struct planner *planner)
{
    const struct chain_sum *sum = &planner->chain.sum;
    const struct code_operand terms = as_lanes(planner, &sum->instruction->operands[0], DTYPE_F32);

    planner->links[planner->link_count++] =
        (struct link){LINK_SINK, .stage = sum->stage, .arity = 1, {value_to_read(planner, &terms)}};
    planner->chain.effort++;
}

static bool add_store(struct planner *planner, const struct instruction *store)
{
    const struct code_operand *values = &store->operands[VALUES];

    if (values->axes != shape_axes(planner->domain))
        return false;
    link_access(planner, &planner->stores[planner->chain.store_count++], store,
                add_move(planner, value_to_read(planner, values), values));
    return true;
}

static bool add_instruction(struct planner *planner, const struct instruction *instruction)
{
    struct chain *chain = &planner->chain;
    enum instruction_kind kind = instruction->code->kind;
    bool is_before_body = planner->map_count + chain->store_count == 0;

    if (is_before_body)
        chain->body = instruction;
    if (!has_trait(instruction, IN_CHAIN))
        return is_before_body && (only_computes(instruction) || chain_may_pass(kind));
    if (chain->load_count + planner->map_count + chain->store_count == MAX_CHAIN_LENGTH)
        return false;
    if (kind == CODE_SLICE)
        return chain->store_count == 0 && add_slice(planner, instruction);
    if (!shape_equal(&instruction->domain, planner->domain))
        return false;
    if (kind == CODE_LOAD)
        return is_before_body && add_load(planner, instruction);
    if (kind == CODE_MAP)
        return chain->store_count == 0 && add_map(planner, instruction);
    return kind == CODE_STORE && add_store(planner, instruction);
}

/* That of its first member which is no slice; or NULL. */
static const struct shape *find_domain(const struct instruction *at, const struct instruction *end)
{
    for (; at < end; at++) {
        if (has_trait(at, IN_CHAIN) && at->code->kind != CODE_SLICE)
            return &at->domain;
    }
    return NULL;
}

static void start_chain(struct planner *planner, const struct instruction *end)
{
    struct chain *chain = &planner->chain;
    const struct shape *domain = planner->domain;
    const size_t length = domain->extent[last_axis(domain)], block = block_lanes(planner);
    const size_t rows = domain->rank > 1 ? domain->extent[domain->rank - 2] : 1;

    *chain = (struct chain){.end = end,
                            .extent = {shape_count(domain) / length / rows, rows, length},
                            .goes_by_rows = length % block == 0 || length >= MIN_LONG_ROW,
                            .is_flat = true};
    planner->value_count = planner->link_count = planner->map_count = 0;
    /* A sum needs every strip to be whole blocks. */
    if (length % block == 0 || (block % length == 0 && rows * length % block == 0))
        chain->sum = plan_sum(planner->executable->kernels, end, shape_count(domain));
}

/* An instruction stands at `end`. */
static bool read_chain(struct planner *planner, const struct instruction *first,
                       const struct instruction *end)
{
    struct chain *chain = &planner->chain;

    planner->domain = find_domain(first, end);
    if (!planner->domain)
        return false;
    start_chain(planner, end);
    for (const struct instruction *instruction = first; instruction < end; instruction++) {
        if (!add_instruction(planner, instruction))
            return false;
    }
    if (chain->sum.instruction)
        add_sum(planner);
    return planner->map_count + chain->store_count > 0 && chain->extent[LANES] > 1;
}

/* The CPU fetches such a chain's rows ahead by itself, and asking for more only gets in its way. */
static void mark_streams(struct planner *planner)
{
    const struct chain *chain = &planner->chain;

    const struct executable *executable = planner->executable;
    const uint64_t tile_ops =
        executable->instructions[executable->blob.header.instruction_count - 1].earlier.tiles;

    for (size_t i = 0; i < chain->load_count; i++)
        planner->loads[i].window.only_streams =
            chain->store_count && chain->effort <= chain->load_count &&
            tile_ops == chain->load_count + planner->map_count + chain->store_count;
}

static void *keep(struct arena *arena, const void *items, size_t size)
{
    void *kept = arena_alloc(arena, size);

    return kept ? memcpy(kept, items, size) : NULL;
}

static const struct chain *keep_chain(struct arena *arena, struct planner *planner)
{
    struct chain *chain = &planner->chain;
    struct stage stages[MAX_STAGES];
    uint8_t moving[MAX_PORTS];
    const size_t stage_count = make_stages(planner->executable->kernels, planner->values,
                                           planner->links, planner->link_count, stages);

    for (size_t i = 0; i < chain->port_count; i++) {
        if (planner->ports[i].kind >= PORT_COLUMN)
            moving[chain->moving_count++] = (uint8_t)i;
    }
    chain->ports = keep(arena, planner->ports, chain->port_count * sizeof *chain->ports);
    chain->moving = keep(arena, moving, chain->moving_count);
    chain->stages = keep(arena, stages, stage_count * sizeof *stages);
    chain->loads = keep(arena, planner->loads, chain->load_count * sizeof *chain->loads);
    chain->stores = keep(arena, planner->stores, chain->store_count * sizeof *chain->stores);
    chain->divisions =
        keep(arena, planner->divisions, chain->division_count * sizeof *chain->divisions);
    return arena->has_run_out ? NULL : keep(arena, chain, sizeof *chain);
}

bool plan_chains(struct executable *executable)
{
    const size_t count = executable->blob.header.instruction_count;
    struct instruction *first = NULL;
    struct planner planner;

    planner.executable = executable;
    for (struct instruction *at = executable->instructions;
         at + 1 < executable->instructions + count; at++) {
        if (has_trait(at, STARTS_CHAIN))
            first = at;
        if (!first || !has_trait(at, ENDS_CHAIN))
            continue;
        if (read_chain(&planner, first, at + 1) &&
            plan_strips(&planner.chain, planner.ports, block_lanes(&planner))) {
            mark_streams(&planner);
            first->chain = keep_chain(&executable->arena, &planner);
            if (!first->chain)
                return false;
            first->enter = run_chain;
        }
        first = NULL;
    }
    return true;
}
