#include "device/constructs/constructs.h"

static void refuse(struct context *context, enum construct construct, struct origin origin,
                   const char *message)
{
    bool is_type = construct == CONSTRUCT_F64 || construct == CONSTRUCT_FP8;

    if (!option_flag(context->target, OPTION_PERMISSIVE))
        ir_fail(context, origin, "%s (permissive=true runs it anyway)", message);
    add_finding(context, is_type ? RULE_MISSING_TYPE : RULE_REFUSED, origin, message);
}

enum support support_of(const struct context *context, enum construct construct)
{
    bool is_950 = context->target->soc->family == SOC_950;

    if (construct_table[construct].chips == (is_950 ? BEFORE_950 : ONLY_950))
        return SUPPORTED;
    return context->target->toolchain->support[construct];
}

void report_construct(struct context *context, enum construct construct, struct origin origin,
                      const char *detail)
{
    const struct construct_info *info = &construct_table[construct];
    const struct toolchain *toolchain = context->target->toolchain;
    enum support support = support_of(context, construct);

    if (support == SUPPORTED)
        return;

    const char *text = ir_format(context, "%s%s%s; %s", info->description, detail ? ", here " : "",
                                 detail ? detail : "", info->cure);
    if (support == SUPPORT_REFUSED)
        refuse(context, construct, origin,
               ir_format(context, "%s refuses %s", toolchain->name, text));
    else if (support == SUPPORT_DOUBTFUL)
        add_finding(context, RULE_MAY_BE_REFUSED, origin,
                    ir_format(context, "%s may refuse %s", toolchain->name, text));
    else
        add_finding(context, support == SUPPORT_DIFFERS ? RULE_BOARD_DIFFERS : RULE_KNOWN_DEFECT,
                    origin, ir_format(context, "on a board, %s", text));
}

static const char *string_attr(const struct op *op, const char *name)
{
    const struct attr *attr = attr_find(op->attrs, name);

    return attr && attr->kind == ATTR_STRING ? attr->text : NULL;
}

/* A note is an unused constant with these attributes, so that other tools still read the IR. */
static void read_note(void *context, struct op *op)
{
    const char *name = op->opcode == OP_CONSTANT ? string_attr(op, "npud.construct") : NULL;
    enum construct construct;

    if (!name)
        return;
    if (!construct_from_name(name, &construct))
        ir_fail(context, op->origin, "npud.construct: expected a construct that npud knows");
    report_construct(context, construct, op->origin, string_attr(op, "npud.detail"));
}

void check_source_notes(struct context *context, struct op *kernel)
{
    op_walk(kernel, read_note, context);
}
