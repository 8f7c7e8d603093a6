/* Library functions. */
#include "device/select/lanewise.h"
#include "ir/mathlib.h"

enum {
    UNCOUNTED = 7,    /* instructions; as many as tanh has */
    SHARED_TILES = 5, /* that a sine and a cosine of one angle have in common */
};

/*
 * Functions that are one step here, with how many instructions and spare tiles they take. The
 * compiler spells them out in vector instructions, which were counted in cann-9.1's final IR.
 * The depth is the longest chain among them, or 1 where that is not known.
 */
static const struct routine {
    const char *name;
    enum work_kind kind;
    uint8_t passes, spare_tiles, depth;
} routines[MATH_COUNT] = {
    [MATH_SQRT] = {"vsqrt", WORK_EXPONENTIAL, 1, 0, 1},
    [MATH_RSQRT] = {"vrsqrt", WORK_EXPONENTIAL, 3, 1, 2},
    [MATH_RECIPROCAL] = {"vrec", WORK_DIVIDE, 1, 1, 1},
    [MATH_DIV] = {"vdiv", WORK_DIVIDE, 1, 0, 1},
    [MATH_EXP] = {"vexp", WORK_EXPONENTIAL, 1, 0, 1},
    [MATH_EXP2] = {"vexp2", WORK_EXPONENTIAL, 2, 0, 2},
    [MATH_EXPM1] = {"vexpm1", WORK_EXPONENTIAL, 1, 0, 1},
    [MATH_LOG] = {"vln", WORK_EXPONENTIAL, 1, 0, 1},
    [MATH_LOG1P] = {"vlog1p", WORK_EXPONENTIAL, 2, 0, 2},
    [MATH_LOG2] = {"vlog2", WORK_EXPONENTIAL, 4, 1, 2},
    [MATH_LOG10] = {"vlog10", WORK_EXPONENTIAL, 3, 1, 2},
    [MATH_FABS] = {"vabs", WORK_UNARY, 1, 0, 1},
    [MATH_RELU] = {"vrelu", WORK_UNARY, 1, 0, 1},
    [MATH_FLOOR] = {"vcast", WORK_CAST, 1, 0, 1},
    [MATH_CEIL] = {"vcast", WORK_CAST, 1, 0, 1},
    [MATH_TRUNC] = {"vcast", WORK_CAST, 1, 0, 1},
    [MATH_ROUND] = {"vcast", WORK_CAST, 1, 0, 1},
    [MATH_RINT] = {"vcast", WORK_CAST, 1, 0, 1},
    [MATH_FMOD] = {"vfmod", WORK_DIVIDE, 2, 1, 1},
    [MATH_ISNAN] = {"visnan", WORK_BINARY, 6, 1, 1},
    [MATH_ISINF] = {"visinf", WORK_BINARY, 6, 1, 1},
    [MATH_ERF] = {"verf", WORK_ROUTINE, 24, 2, 15},
    [MATH_TANH] = {"vtanh", WORK_ROUTINE, 7, 1, 6},
    [MATH_SIN] = {"vsin", WORK_ROUTINE, 39, 4, 24},
    [MATH_COS] = {"vcos", WORK_ROUTINE, 44, 4, 28},
    [MATH_TAN] = {"vtan", WORK_ROUTINE, 32, 4, 15},
    [MATH_ATAN] = {"vatan", WORK_ROUTINE, 84, 2, 29},
    [MATH_ATAN2] = {"vatan2", WORK_ROUTINE, 84, 2, 29},
    [MATH_CBRT] = {"vcbrt", WORK_ROUTINE, UNCOUNTED, 2, 1},
    [MATH_COPYSIGN] = {"vcopysign", WORK_ROUTINE, UNCOUNTED, 2, 1},
    [MATH_POW] = {"vpow", WORK_ROUTINE, 35, 5, 13},
};

/* An estimate for the rest of libdevice. Every op has a row of its own. */
static const struct routine other_routine = {"vmath", WORK_ROUTINE, UNCOUNTED, 2, 1};

static struct view spare_tile(const struct lanes *lanes, struct node *node)
{
    struct view spare = view_of(
        tile_new(lanes->selector->graph, node->body, MEMORY_UB, lanes->dtype, &lanes->shape));

    node_add(lanes->selector->graph, node, spare, ROLE_SCRATCH);
    return spare;
}

/* Both subtract multiples of pi in the same steps, so the second goes on from the first's tiles. */
static void share_with_earlier_sine(const struct lanes *lanes, struct node *node)
{
    struct form *angle = form_of(lanes->selector, op_operand(lanes->op, 0));

    if (!angle->sine || angle->sine->body != node->body) {
        angle->sine = node;
        return;
    }
    node->operands.items[0].role = ROLE_NOTIONAL;
    for (unsigned i = 0; i < SHARED_TILES; i++)
        add_input(lanes->selector, node, spare_tile(lanes, angle->sine));
}

struct view lanes_call_routine(const struct lanes *lanes)
{
    const struct op *op = lanes->op;
    const struct attr *symbol = attr_find(op->attrs, "symbol");
    const struct routine *routine = &other_routine;
    int64_t variant = MATH_FMOD;

    if ((op->opcode == OP_REMF || mathlib_find(symbol ? symbol->text : op_name(op), &variant)) &&
        routines[variant % MATH_COUNT].name)
        routine = &routines[variant % MATH_COUNT];
    else if (op->opcode != OP_EXTERN)
        ir_fail(lanes->selector->graph->context, op->origin, "npud has no instruction for %s",
                op_name(op));

    struct view a = lanes_full_operand(lanes, 0);
    struct view b = op->operands.count > 1 ? lanes_operand(lanes, 1, TAKES_SCALARS) : scalar;
    enum dtype dtype = op_result(op)->type->dtype == DTYPE_I1 ? DTYPE_I1 : lanes->dtype;
    struct view result =
        emit_lanewise(lanes->selector, routine->name, routine->kind, dtype, &lanes->shape, a, b);
    struct node *node = writer_of(result);

    node->step.work.passes = routine->passes;
    node->depth = routine->depth;
    for (unsigned i = 0; i < routine->spare_tiles && is_a2(lanes); i++)
        spare_tile(lanes, node);
    if (is_a2(lanes) && (routine == &routines[MATH_SIN] || routine == &routines[MATH_COS]))
        share_with_earlier_sine(lanes, node);
    return result;
}
