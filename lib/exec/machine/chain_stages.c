#include "exec/machine/chain_stages.h"

enum {
    NO_VALUE = -1
};

struct stager {
    const struct kernels *kernels;
    struct chain_value *values;
    struct link *first, *end;
    struct stage *next;
    int accumulator; /* the value that it holds */
};

bool takes_operand_kind(const struct kernels *kernels, const struct map_plan *map,
                        enum operand_kind kind)
{
    const struct stage_row *row = map->kernel ? find_stage_row(kernels, &map->op) : NULL;

    return row && row->to == DTYPE_F32 && row->forms[0][kind];
}

static bool is_fixed(const struct stager *stager, uint8_t value)
{
    return stager->values[value].kind == OPERAND_FIXED;
}

static const struct stage_row *row_of(const struct stager *stager, const struct link *link)
{
    const struct stage_row *row =
        link->kind == LINK_MAP ? find_stage_row(stager->kernels, &link->map->op) : NULL;

    return row && (row->forms[0][OPERAND_TILE] || is_fixed(stager, link->in[1])) ? row : NULL;
}

static bool is_f32_op(const struct link *link, enum opcode opcode)
{
    return link->kind == LINK_MAP && link->map->op.opcode == opcode &&
           link->map->op.result == DTYPE_F32;
}

static bool is_square(const struct link *link)
{
    return is_f32_op(link, OP_MULF) && link->in[0] == link->in[1];
}

/* In the links from `link` to just before `end`. */
static unsigned count_reads(const struct link *link, const struct link *end, int value)
{
    unsigned count = 0;

    for (; link < end; link++) {
        for (size_t i = is_square(link); i < link->arity; i++)
            count += link->in[i] == value;
    }
    return count;
}

/* What a tile of 16-bit floats is to a stage that widens it as it reads it; else OPERAND_TILE. */
static enum operand_kind widened_kind(const struct stager *stager, const struct link *link)
{
    const struct chain_value *from = &stager->values[link->in[0]];
    const enum operand_kind kind = from->dtype == DTYPE_F16 ? OPERAND_IN_F16 : OPERAND_IN_BF16;

    return is_f32_op(link, OP_EXTF) && dtype_size(from->dtype) == 2 && from->home.step &&
                   stager->kernels->pipeline->f32_loads[kind]
               ? kind
               : OPERAND_TILE;
}

/* If only the next op needs the f32, it does the widening. */
static void fold_widening(struct stager *stager, struct link *link)
{
    const enum operand_kind kind = widened_kind(stager, link);
    struct chain_value *to = &stager->values[link->out];
    const struct link *reader = link + 1;

    if (kind == OPERAND_TILE || to->is_kept || reader->kind != LINK_MAP ||
        !takes_operand_kind(stager->kernels, reader->map, kind) ||
        count_reads(reader + 1, stager->end, link->out))
        return;
    to->home = stager->values[link->in[0]].home;
    to->kind = kind;
    *link = (struct link){LINK_NONE};
}

/* The stage that would store this link's result, given its operand; or NULL. */
static stage_function *narrowing_store_for(const struct stager *stager, const struct link *link)
{
    const struct lane_op *op = link->kind == LINK_MAP ? &link->map->op : NULL;
    const bool narrows = op && dtype_size(stager->values[link->in[0]].dtype) == sizeof(float) &&
                         (op->opcode == OP_TRUNCF || op->opcode == OP_TRUNCI);

    return narrows ? stager->kernels->pipeline->narrowing_stores[op->result] : NULL;
}

/* If only the next store needs the narrow value, it does the narrowing. */
static void fold_narrowing(struct stager *stager, struct link *link)
{
    stage_function *store = narrowing_store_for(stager, link);
    struct link *move = link + 1;

    if (!store || stager->values[link->out].is_kept || move->kind != LINK_MOVE ||
        move->in[0] != link->out || count_reads(move + 1, stager->end, link->out))
        return;
    *move = (struct link){LINK_SINK, .stage = store, .arity = 1, {link->in[0]}, move->out};
    *link = (struct link){LINK_NONE};
}

/* Whether anything after `link` wants its result from memory. */
static bool needs_store(const struct stager *stager, const struct link *link)
{
    const int value = link->out;
    bool is_held = true;

    while (++link < stager->end) {
        const bool keeps_accumulator = link->kind == LINK_NONE || link->kind == LINK_MOVE;

        if (count_reads(link, link + 1, value) >
            (is_held && (keeps_accumulator || link->kind == LINK_SINK || row_of(stager, link))))
            return true;
        is_held &= keeps_accumulator;
    }
    return stager->values[value].is_kept;
}

static void add_load(struct stager *stager, uint8_t number)
{
    const struct pipeline_kernels *pipeline = stager->kernels->pipeline;
    const struct chain_value *value = &stager->values[number];

    *stager->next++ = (struct stage){value->kind == OPERAND_TILE ? pipeline->loads[value->dtype]
                                                                 : pipeline->f32_loads[value->kind],
                                     .in = {value->home}, .offsets = value->offsets};
    stager->accumulator = number;
}

static void add_store(struct stager *stager, enum dtype dtype, struct stage_operand to)
{
    *stager->next++ = (struct stage){stager->kernels->pipeline->stores[dtype], .out = to};
}

/* For a stage that leaves the link's result in the accumulator. */
static void add_maker(struct stager *stager, const struct link *link, struct stage stage)
{
    *stager->next++ = stage;
    stager->accumulator = link->out;
    if (needs_store(stager, link))
        add_store(stager, stager->values[link->out].dtype, stager->values[link->out].home);
}

static void add_fetch(struct stager *stager, const struct link *link, stage_function *fetch)
{
    add_maker(stager, link, (struct stage){fetch, .in = {stager->values[link->in[0]].home}});
}

static void add_move(struct stager *stager, const struct link *link)
{
    const struct chain_value *from = &stager->values[link->in[0]], *to = &stager->values[link->out];

    if (stager->accumulator == link->in[0])
        add_store(stager, from->dtype, to->home);
    else
        *stager->next++ = (struct stage){stager->kernels->pipeline->copy,
                                         {from->home},
                                         to->home,
                                         .size = (uint8_t)dtype_size(to->dtype)};
}

static void add_sink(struct stager *stager, const struct link *link)
{
    if (stager->accumulator != link->in[0])
        add_load(stager, link->in[0]);
    *stager->next++ = (struct stage){link->stage, .out = stager->values[link->out].home};
    stager->accumulator = NO_VALUE;
}

static void add_call(struct stager *stager, const struct link *link)
{
    struct stage *stage = stager->next++;

    *stage = (struct stage){stager->kernels->pipeline->call, .out = stager->values[link->out].home,
                            .kernel = link->map->kernel};
    for (size_t i = 0; i < KERNEL_OPERANDS; i++) {
        stage->in[i] = stager->values[link->in[i < link->arity ? i : 0]].home;
        stage->fixed |= (i < link->arity && is_fixed(stager, link->in[i])) << i;
    }
    stager->accumulator = NO_VALUE;
}

/* Returns the operand that is in the accumulator, after loading one if none was. */
static size_t choose_accumulator(struct stager *stager, const struct link *link)
{
    size_t chosen = 0;

    for (size_t i = 0; i < link->arity; i++) {
        if (link->in[i] == stager->accumulator)
            return i;
    }
    while (is_fixed(stager, link->in[chosen]))
        chosen++;
    add_load(stager, link->in[chosen]);
    return chosen;
}

static void add_op(struct stager *stager, const struct link *link, const struct stage_row *row)
{
    const size_t held = choose_accumulator(stager, link);
    struct stage stage = {.link = (uint8_t)(link - stager->first), .kernel = link->map->kernel};
    unsigned form = 0;

    for (size_t i = 0, others = 0; i < link->arity; i++) {
        const struct chain_value *operand = &stager->values[link->in[i]];

        if (i == held)
            continue;
        form |= operand->kind << others;
        stage.in[others++] = operand->home;
        stage.offsets = operand->offsets;
    }
    stage.run = is_square(link) ? stager->kernels->pipeline->square : row->forms[held][form];
    add_maker(stager, link, stage);
}

size_t make_stages(const struct kernels *kernels, struct chain_value *values, struct link *links,
                   size_t link_count, struct stage stages[MAX_STAGES])
{
    struct stager stager = {kernels, values, links, links + link_count, stages, NO_VALUE};

    for (struct link *link = links; link + 1 < stager.end; link++) {
        fold_widening(&stager, link);
        fold_narrowing(&stager, link);
    }
    for (const struct link *link = links; link < stager.end; link++) {
        const struct stage_row *row = row_of(&stager, link);
        const enum operand_kind widened = widened_kind(&stager, link);

        if (widened != OPERAND_TILE && stager.accumulator != link->in[0])
            add_fetch(&stager, link, kernels->pipeline->f32_loads[widened]);
        else if (row)
            add_op(&stager, link, row);
        else if (link->kind == LINK_MAP)
            add_call(&stager, link);
        else if (link->kind == LINK_MOVE)
            add_move(&stager, link);
        else if (link->kind == LINK_FETCH)
            add_fetch(&stager, link, link->stage);
        else if (link->kind == LINK_SINK)
            add_sink(&stager, link);
    }
    *stager.next++ = (struct stage){.run = kernels->pipeline->end};
    return (size_t)(stager.next - stages);
}
