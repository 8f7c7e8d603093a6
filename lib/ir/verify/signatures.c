/* Holds an op to its signature and traits in the op table. */
#include <stdio.h>

#include "ir/verify/verifier.h"

void reject(struct subject subject, const char *format, ...)
{
    char wanted[ERROR_MESSAGE_SIZE];
    va_list args;

    va_start(args, format);
    vsnprintf(wanted, sizeof wanted, format, args);
    va_end(args);
    ir_fail(subject.context, subject.op->origin, "%s: expected %s", op_name(subject.op), wanted);
}

void require_type(struct subject subject, const char *what, const struct type *found,
                  const struct type *wanted)
{
    if (found != wanted)
        reject(subject, "%s of type %s, found %s", what, type_text(subject.context, wanted),
               type_text(subject.context, found));
}

void require_shape(struct subject subject, const char *what, const struct type *found,
                   const struct shape *wanted)
{
    if (!shape_equal(&found->shape, wanted))
        require_type(subject, what, found, type_reshaped(subject.context, found, wanted));
}

void require_rank(struct subject subject, const struct type *type, unsigned lowest,
                  unsigned highest)
{
    if (type->shape.rank < lowest || type->shape.rank > highest)
        reject(subject, "a tile of rank %u to %u, found %s", lowest, highest,
               type_text(subject.context, type));
}

void require_operand_count(struct subject subject, size_t count)
{
    if (subject.op->operands.count != count)
        reject(subject, "%zu operands, found %zu", count, subject.op->operands.count);
}

void require_types(struct subject subject, const char *what, const struct values *values,
                   size_t first, const struct types *wanted)
{
    if (values->count != first + wanted->count)
        reject(subject, "%zu %s, found %zu", first + wanted->count, what, values->count);
    for (size_t i = 0; i < wanted->count; i++)
        require_type(subject, what, value_resolve(values->items[first + i])->type,
                     wanted->items[i]);
}

const struct attr *require_attr(struct subject subject, const char *name, enum attr_kind kind)
{
    static const char *const kinds[] = {
        [ATTR_NUMBER] = "a number",           [ATTR_STRING] = "a string",
        [ATTR_SYMBOL] = "a symbol",           [ATTR_LIST] = "a list",
        [ATTR_SIGNATURE] = "a function type",
    };
    const struct attr *attr = attr_find(subject.op->attrs, name);

    if (!attr || attr->kind != kind)
        reject(subject, "%s for the attribute '%s'", kinds[kind], name);
    return attr;
}

int64_t require_integer(struct subject subject, const char *name, int64_t lowest, int64_t highest)
{
    const struct attr *attr = attr_find(subject.op->attrs, name);

    if (!attr_is_integer(attr) || attr_integer(attr) < lowest || attr_integer(attr) > highest)
        reject(subject, "an attribute '%s' from %lld to %lld", name, (long long)lowest,
               (long long)highest);
    return attr_integer(attr);
}

/* NULL if `type` is of the class; otherwise the class in words. */
static const char *misfit(const struct type *type, char class)
{
    bool is_scalar = type->shape.rank == 0, is_integer = type_is_integer(type);

    switch (class) {
    case 'i':
        return is_integer ? NULL : "integers";
    case 'f':
        return type_is_float(type) ? NULL : "floats";
    case 'b':
        return is_integer && type->dtype == DTYPE_I1 ? NULL : "i1 values";
    case 'n':
        return type_is_number(type) ? NULL : "numbers";
    case 'p':
        return type_is_pointer(type) ? NULL : "pointers";
    case 'e':
        return type_is_number(type) || type_is_pointer(type) ? NULL : "numbers or pointers";
    case 'k':
        return type_is_block_pointer(type) ? NULL : "a block pointer";
    case 'm':
        return type->kind == ELEMENT_POINTER ? NULL : "pointers or a block pointer";
    case 'd':
        return type->kind == ELEMENT_DESCRIPTOR ? NULL : "a tensor descriptor";
    case 's':
        return is_scalar && is_integer ? NULL : "one integer";
    case 'w':
        return is_scalar && is_integer && type->dtype == DTYPE_I32 ? NULL : "one i32";
    case 'c':
        return is_scalar && is_integer && type->dtype == DTYPE_I1 ? NULL : "one i1";
    case 'q':
        return is_scalar && type_is_pointer(type) ? NULL : "one pointer";
    case 'u':
        return type_is_buffer(type) ? NULL : "a buffer";
    default:
        return NULL;
    }
}

/* `classes` is one side of a signature. */
static void verify_classes(struct subject subject, const char *what, const struct values *values,
                           const char *classes)
{
    for (size_t i = 0; i < values->count; i++) {
        const struct type *type = value_resolve(values->items[i])->type;
        if (*classes == '>' || *classes == '\0')
            reject(subject, "at most %zu %ss, found %zu", i, what, values->count);

        const char *wanted = misfit(type, *classes);
        if (wanted)
            reject(subject, "%s as %s %zu, found %s", wanted, what, i + 1,
                   type_text(subject.context, type));
        if (classes[1] != '*')
            classes += classes[1] == '?' ? 2 : 1;
    }
    if (*classes != '>' && *classes != '\0' && classes[1] != '?' && classes[1] != '*')
        reject(subject, "more than %zu %ss", values->count, what);
}

static void verify_keywords(struct subject subject)
{
    for (const struct attr *attr = subject.op->attrs; attr; attr = attr->next) {
        const struct keywords *keywords = keywords_find(subject.op->opcode, attr->name);
        if (keywords && !(attr_is_integer(attr) && keywords_allow(keywords, attr_integer(attr))))
            reject(subject, "for '%s' the number of one of: %s", attr->name, keywords->words);
    }
}

static void verify_lanes(struct subject subject)
{
    const struct op *op = subject.op;
    const struct type *result = op_result(op)->type;

    for (size_t i = 0; i < op->operands.count; i++) {
        const struct type *operand = op_operand_type(op, i);
        bool picks_whole_tile = op->opcode == OP_SELECT && i == 0 && operand->shape.rank == 0;
        if (op_is(op, SAME_TYPE))
            require_type(subject, "operands", operand, result);
        else if (!picks_whole_tile)
            require_shape(subject, "an operand", operand, &result->shape);
    }
    if (op_is(op, WIDENS | NARROWS)) {
        enum dtype from = op_operand_type(op, 0)->dtype;
        int gained = (int)dtype_bits(result->dtype) - (int)dtype_bits(from);
        if (op_is(op, WIDENS) ? gained <= 0 : gained >= 0)
            reject(subject, "a result %s than %s, found %s",
                   op_is(op, WIDENS) ? "wider" : "narrower", dtype_name(from),
                   dtype_name(result->dtype));
    }
}

void verify_signature(struct subject subject, const char *signature)
{
    verify_classes(subject, "operand", &subject.op->operands, signature);
    verify_classes(subject, "result", &subject.op->results, strchr(signature, '>') + 1);
}

void verify_against_table(struct subject subject)
{
    const struct op *op = subject.op;

    verify_signature(subject, op_table[op->opcode].signature);
    verify_keywords(subject);
    if (op_is(op, ELEMENTWISE))
        verify_lanes(subject);
}
