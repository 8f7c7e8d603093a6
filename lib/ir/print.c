#include "ir/print.h"

#include <inttypes.h>

struct printer {
    struct context *context;
    struct buffer *out;
};

static void print_op(const struct printer *printer, struct op *op, int indent);

static void print_string(const struct printer *printer, const char *text, size_t length)
{
    buffer_puts(printer->out, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        buffer_printf(printer->out, is_plain ? "%c" : "\\%02X", c);
    }
    buffer_puts(printer->out, "\"");
}

static void print_types(const struct printer *printer, const struct types *types)
{
    buffer_puts(printer->out, "(");
    for (size_t i = 0; i < types->count; i++)
        buffer_printf(printer->out, "%s%s", i ? ", " : "",
                      type_text(printer->context, types->items[i]));
    buffer_puts(printer->out, ")");
}

static void print_value_types(const struct printer *printer, const struct values *values)
{
    struct types types = {0};

    for (size_t i = 0; i < values->count; i++)
        PUSH(printer->context, types, value_resolve(values->items[i])->type);
    print_types(printer, &types);
}

static void print_values(const struct printer *printer, const struct values *values)
{
    for (size_t i = 0; i < values->count; i++)
        buffer_printf(printer->out, "%s%%%u", i ? ", " : "", value_resolve(values->items[i])->id);
}

/* Floats go as their bits, which keeps every one of them exact. */
static void print_number(const struct printer *printer, enum dtype dtype, uint64_t bits)
{
    if (dtype_is_float(dtype))
        buffer_printf(printer->out, "0x%" PRIX64, bits);
    else if (dtype == DTYPE_I1)
        buffer_puts(printer->out, bits ? "true" : "false");
    else
        buffer_printf(printer->out, "%" PRId64, dtype_to_signed(dtype, bits));
}

static void print_constant(const struct printer *printer, const struct attr *attr)
{
    enum dtype dtype = attr->type->dtype;

    if (attr->kind == ATTR_DENSE) {
        for (size_t at = 0; at < attr->length; at += dtype_size(dtype)) {
            buffer_puts(printer->out, at ? ", " : "dense<[");
            print_number(printer, dtype, dtype_load(dtype, attr->text + at));
        }
        buffer_puts(printer->out, "]>");
    } else {
        buffer_puts(printer->out, attr->type->shape.rank ? "dense<" : "");
        print_number(printer, dtype, attr->bits);
        buffer_puts(printer->out, attr->type->shape.rank ? ">" : "");
    }
    buffer_printf(printer->out, " : %s", type_text(printer->context, attr->type));
}

static void print_attr(const struct printer *printer, const struct attr *attr)
{
    switch (attr->kind) {
    case ATTR_UNIT:
        buffer_puts(printer->out, "unit");
        break;
    case ATTR_NUMBER:
    case ATTR_DENSE:
        print_constant(printer, attr);
        break;
    case ATTR_STRING:
    case ATTR_SYMBOL:
        buffer_puts(printer->out, attr->kind == ATTR_SYMBOL ? "@" : "");
        print_string(printer, attr->text, attr->length);
        break;
    case ATTR_LIST:
        buffer_puts(printer->out, "[");
        for (const struct attr *item = attr->items; item; item = item->next) {
            print_attr(printer, item);
            buffer_puts(printer->out, item->next ? ", " : "");
        }
        buffer_puts(printer->out, "]");
        break;
    case ATTR_SIGNATURE:
        print_types(printer, &attr->inputs);
        buffer_puts(printer->out, " -> ");
        print_types(printer, &attr->outputs);
        break;
    case ATTR_OPAQUE:
        buffer_append(printer->out, attr->text, attr->length);
        break;
    }
}

static void print_attrs(const struct printer *printer, const struct attr *attrs)
{
    for (const struct attr *attr = attrs; attr; attr = attr->next) {
        if (attr_find(attrs, attr->name) != attr)
            continue;
        buffer_puts(printer->out, attr == attrs ? " {" : ", ");
        print_string(printer, attr->name, strlen(attr->name));
        buffer_puts(printer->out, " = ");
        print_attr(printer, attr);
    }
    buffer_puts(printer->out, attrs ? "}" : "");
}

static void print_block(const struct printer *printer, struct block *block, int indent)
{
    buffer_printf(printer->out, "%*s^bb%u(", indent, "", block->index);
    for (size_t i = 0; i < block->args.count; i++) {
        const struct value *arg = block->args.items[i];
        buffer_printf(printer->out, "%s%%%u: %s", i ? ", " : "", arg->id,
                      type_text(printer->context, arg->type));
        if (arg->name) {
            buffer_puts(printer->out, " loc(");
            print_string(printer, arg->name, strlen(arg->name));
            buffer_puts(printer->out, ")");
        }
    }
    buffer_puts(printer->out, "):\n");
    FOR_EACH_OP(op, block)
        print_op(printer, op, indent + 2);
}

static void print_regions(const struct printer *printer, struct op *op, int indent)
{
    for (unsigned i = 0; i < op->region_count; i++) {
        uint32_t count = 0;
        FOR_EACH_BLOCK(block, &op->regions[i])
            block->index = count++;

        buffer_puts(printer->out, i ? ", {\n" : " ({\n");
        FOR_EACH_BLOCK(block, &op->regions[i])
            print_block(printer, block, indent);
        buffer_printf(printer->out, "%*s}%s", indent, "", i + 1 == op->region_count ? ")" : "");
    }
}

static void print_op(const struct printer *printer, struct op *op, int indent)
{
    struct buffer *out = printer->out;

    buffer_printf(out, "%*s", indent, "");
    print_values(printer, &op->results);
    buffer_printf(out, "%s\"%s\"(", op->results.count ? " = " : "", op_name(op));
    print_values(printer, &op->operands);
    buffer_puts(out, ")");
    for (unsigned i = 0; i < op->successor_count; i++)
        buffer_printf(out, "%s^bb%u%s", i ? ", " : "[", op->successors[i]->index,
                      i + 1 == op->successor_count ? "]" : "");
    print_regions(printer, op, indent);
    print_attrs(printer, op->attrs);

    buffer_puts(out, " : ");
    print_value_types(printer, &op->operands);
    buffer_puts(out, " -> ");
    print_value_types(printer, &op->results);
    if (op->origin.file) {
        buffer_puts(out, " loc(");
        print_string(printer, op->origin.file, strlen(op->origin.file));
        buffer_printf(out, ":%u:0)", op->origin.line);
    }
    buffer_puts(out, "\n");
}

void ir_print(struct context *context, struct op *module, struct buffer *out)
{
    print_op(&(struct printer){context, out}, module, 0);
}
