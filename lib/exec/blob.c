#include "exec/blob.h"

#include "base/checked.h"
#include "format/hardware.h"
#include "ir/mathlib.h"

static const struct {
    const char *result, *operands;
} rules[] = {
#define X(id, result, operands) {result, operands},
    INSTRUCTION_TABLE(X)
#undef X
};

struct subject {
    const struct blob *blob;
    const struct code_instruction *code;
    struct shape domain;
};

struct shape blob_domain(const struct blob *blob, const struct code_instruction *instruction)
{
    struct shape domain;

    memcpy(&domain, blob->data + instruction->domain.offset, sizeof domain);
    return domain;
}

static bool is_valid_span(const struct blob *blob, struct code_span span)
{
    return range_fits(span.offset, span.size + UINT64_C(1), blob->header.data_size) &&
           blob->data[span.offset + span.size] == '\0';
}

static bool is_small_enough(const struct shape *domain, axis_set axes)
{
    uint64_t count = 1;

    FOR_EACH_AXIS(axis, axes) {
        count *= domain->extent[axis];
        if (count > MAX_TILE_ELEMENTS)
            return false;
    }
    return true;
}

static bool is_in_frame(const struct subject *subject, const struct code_operand *operand)
{
    const struct code_header *header = &subject->blob->header;

    if (operand->dtype >= DTYPE_COUNT || operand->axes & ~shape_axes(&subject->domain) ||
        !is_small_enough(&subject->domain, operand->axes))
        return false;
    if (operand->storage != STORAGE_DENSE &&
        (operand->slot >= header->slot_count || dtype_is_float(operand->dtype) ||
         (operand->storage == STORAGE_MASK) != (operand->dtype == DTYPE_I1)))
        return false;

    size_t size = shape_count_along(&subject->domain, operand->axes) *
                  storage_lane_size(operand->storage, operand->dtype);
    return operand->offset % sizeof(uint64_t) == 0 &&
           range_fits(operand->offset, size, header->frame_size);
}

/* Reads the axes of a rule's word. */
static bool spans_axes(const struct subject *subject, axis_set axes, const char **word)
{
    axis_set wanted = 0;

    switch (*(*word)++) {
    case '?':
        return true;
    case '*':
        return axes == shape_axes(&subject->domain);
    case '[':
        while (**word != ']')
            wanted |= AXIS(*(*word)++ - '0');
        ++*word;
        return axes == wanted;
    default:
        return axes == 0;
    }
}

/* `word` is one word of a row of the instruction table. */
static bool follows_rule(const struct subject *subject, const struct code_operand *operand,
                         const char *word)
{
    static const char letters[STORAGE_COUNT] = {'-', 'd', 'i', 'm'};
    size_t choices = strspn(word, "-dim");

    if (operand->storage >= STORAGE_COUNT || !memchr(word, letters[operand->storage], choices))
        return false;
    if (operand->storage == STORAGE_NONE)
        return operand->axes == 0 && operand->dtype == 0 && operand->offset == 0;

    /* Where an index may stand, a dense tile is taken for its lanes. */
    bool is_for_index = memchr(word, 'i', choices) && subject->code->kind != CODE_CONVERT &&
                        subject->code->kind != CODE_RANGE;
    if (is_for_index && operand->storage == STORAGE_DENSE && operand->axes &&
        operand->dtype != DTYPE_I64)
        return false;

    word += choices;
    if (!is_in_frame(subject, operand) || !spans_axes(subject, operand->axes, &word))
        return false;
    return (*word != 'b' || operand->dtype == DTYPE_I1) &&
           (*word != 'w' || operand->dtype == DTYPE_I32) &&
           (*word != 'l' || operand->dtype == DTYPE_I64) &&
           (*word != '=' || operand->dtype == subject->code->result.dtype);
}

static bool has_valid_operands(const struct subject *subject)
{
    const struct code_instruction *code = subject->code;
    const char *word = rules[code->kind].operands;

    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        if (!follows_rule(subject, &code->operands[i], *word ? word : "-"))
            return false;
        word += strcspn(word, " ");
        word += *word == ' ';
    }
    return follows_rule(subject, &code->result, rules[code->kind].result);
}

static bool is_permutation(const struct subject *subject)
{
    const unsigned char *order =
        (const unsigned char *)subject->blob->data + subject->code->data.offset;
    axis_set seen = 0;

    for (size_t i = 0; i < subject->code->data.size; i++)
        seen |= AXIS(MIN_OF(order[i], MAX_RANK));
    return subject->code->data.size == subject->domain.rank && seen == shape_axes(&subject->domain);
}

static bool is_valid_atomic(const struct code_instruction *code)
{
    const struct code_operand *values = &code->operands[3], *compared = &code->operands[4];

    return code->variant >= ATOMIC_AND && code->variant <= ATOMIC_DECREMENT &&
           (code->variant == ATOMIC_CAS) == (compared->storage != STORAGE_NONE) &&
           (!compared->storage || compared->dtype == values->dtype) &&
           (!code->result.storage || code->result.dtype == values->dtype);
}

/* What the instruction table cannot say. */
static bool follows_own_rule(const struct subject *subject)
{
    const struct code_instruction *code = subject->code;
    const struct shape *domain = &subject->domain;
    uint64_t variant = (uint64_t)code->variant;

    switch (code->kind) {
    case CODE_PARAM:
        return variant < subject->blob->header.param_count;
    case CODE_PROGRAM_ID:
    case CODE_GRID_SIZE:
        return variant < 3;
    case CODE_INDEX_DIVIDE:
        return domain->rank == 1 && (code->opcode == OP_DIVSI || code->opcode == OP_REMSI) &&
               (code->result.dtype == DTYPE_I32 || code->result.dtype == DTYPE_I64);
    case CODE_COMMON_BOUND:
        return domain->rank == 2 && code->operands[0].dtype == code->operands[1].dtype;
    case CODE_CONSTANT:
        return code->data.size == shape_count(domain) * dtype_size(code->result.dtype);
    case CODE_MAP:
        return op_table[code->opcode].traits & ELEMENTWISE &&
               (code->opcode != OP_HOST_MATH || mathlib_is_variant(code->variant));
    case CODE_RANGE:
        return domain->rank <= 1 && code->result.dtype == DTYPE_I32;
    case CODE_INDEX_COMPARE:
        return domain->rank == 1 && code->operands[0].dtype == code->operands[1].dtype;
    case CODE_TRANSPOSE:
        return is_permutation(subject);
    case CODE_SLICE:
    case CODE_INSERT:
        return code->variant >= -MAX_TILE_ELEMENTS && code->variant <= MAX_TILE_ELEMENTS;
    case CODE_JOIN:
        return domain->extent[1] == 2;
    case CODE_DOT:
        return code->operands[0].dtype == code->operands[1].dtype &&
               (code->operands[0].dtype == code->result.dtype ||
                (code->operands[0].dtype == DTYPE_I8 && code->result.dtype == DTYPE_I32));
    case CODE_ATOMIC:
        return is_valid_atomic(code);
    case CODE_BUFFER:
        return variant <= BUFFER_DISTANCE / 2;
    case CODE_SET:
    case CODE_WAIT:
        return variant <= FLAG_ONE_TO_ONE;
    case CODE_LOCK:
    case CODE_UNLOCK:
    case CODE_SEND:
    case CODE_RECEIVE:
        return variant < subject->blob->header.instruction_count;
    case CODE_STORE:
    case CODE_PRINT:
    case CODE_ASSERT:
        return is_small_enough(domain, shape_axes(domain));
    case CODE_JUMP:
    case CODE_JUMP_UNLESS:
        return variant < subject->blob->header.instruction_count;
    default:
        return true;
    }
}

/* A batch can be taken back, so it has no effect but its stores. */
static bool suits_batch_size(const struct subject *subject)
{
    const struct code_instruction *code = subject->code;
    const uint32_t batch_size = subject->blob->header.batch_size;

    if (batch_size == 1)
        return code->kind != CODE_COMMON_BOUND &&
               (code->kind != CODE_JUMP_UNLESS || subject->domain.rank == 0);
    if ((code->traits & SPANS_PROGRAMS || code->kind == CODE_COMMON_BOUND) &&
        (subject->domain.rank == 0 || subject->domain.extent[0] != batch_size))
        return false;
    return code->kind != CODE_ATOMIC && code->kind != CODE_PRINT &&
           (code->kind != CODE_LOAD || code->variant == 0) &&
           (code->kind < CODE_TASK || code->kind >= CODE_JUMP);
}

static bool is_valid_instruction(const struct blob *blob, const struct code_instruction *code)
{
    if (code->kind >= CODE_KIND_COUNT || code->opcode >= OP_COUNT ||
        !is_valid_span(blob, code->file) || !is_valid_span(blob, code->data) ||
        !is_valid_span(blob, code->domain) || code->domain.size != sizeof(struct shape))
        return false;

    struct subject subject = {blob, code, blob_domain(blob, code)};
    if (subject.domain.rank > MAX_RANK)
        return false;
    for (unsigned axis = 0; axis < subject.domain.rank; axis++) {
        if (subject.domain.extent[axis] == 0)
            return false;
    }
    return has_valid_operands(&subject) && follows_own_rule(&subject) && suits_batch_size(&subject);
}

static enum status damaged(struct error *error, const char *part)
{
    return error_set(error, STATUS_BAD_INPUT, "the compiled kernel is damaged, in its %s", part);
}

enum status blob_open(const void *bytes, size_t size, struct blob *out_blob, struct error *error)
{
    const struct code_header *header = bytes;

    if (size < sizeof *header || header->magic != CODE_MAGIC)
        return damaged(error, "header");
    if (header->version != CODE_VERSION)
        return error_set(error, STATUS_BAD_INPUT, "the compiled kernel has version %u, not %d",
                         header->version, CODE_VERSION);

    uint32_t count = header->instruction_count;
    uint64_t code_start =
        sizeof *header + (uint64_t)header->param_count * sizeof(struct code_param);
    uint64_t data_start = code_start + (uint64_t)count * sizeof(struct code_instruction);
    if (data_start + header->data_size != size || header->program_start >= count ||
        header->frame_size > MAX_FRAME_SIZE || header->slot_count > MIN_OF(count, MAX_SLOTS) ||
        header->rules.core_type > CORE_MIX || header->rules.task_count == 0 ||
        header->rules.task_count > MAX_TASKS || header->batch_size == 0 ||
        header->batch_size > MAX_BATCH_SIZE)
        return damaged(error, "header");

    const char *start = bytes;
    *out_blob = (struct blob){*header, (const void *)(header + 1),
                              (const void *)(start + code_start), start + data_start};
    if (!is_valid_span(out_blob, header->schedule))
        return damaged(error, "schedule");
    if (!is_valid_span(out_blob, header->batched))
        return damaged(error, "batched form");
    for (uint32_t i = 0; i < header->param_count; i++) {
        if (!is_valid_span(out_blob, out_blob->params[i].name))
            return damaged(error, "parameters");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!is_valid_instruction(out_blob, &out_blob->code[i]))
            return error_set(error, STATUS_BAD_INPUT,
                             "the compiled kernel is damaged, in instruction %u", i);
    }
    if (out_blob->code[count - 1].kind != CODE_END && out_blob->code[count - 1].kind != CODE_JUMP)
        return damaged(error, "last instruction");
    return STATUS_OK;
}
