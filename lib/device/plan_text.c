#include "device/plan_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/path.h"
#include "device/memory/memory.h"

enum {
    MAX_ROWS = 12
};

static const char *const memory_titles[MEMORY_COUNT] = {"UB", "L1", "L0C", "workspace"};

void text_add(struct text *text, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (text->count + length >= text->capacity) {
        char *grown = ir_alloc(text->context, text->capacity = 2 * (text->count + length + 1), 1);

        if (text->count)
            memcpy(grown, text->items, text->count);
        text->items = grown;
    }
    va_start(args, format);
    text->count += (size_t)vsnprintf(text->items + text->count, length + 1, format, args);
    va_end(args);
}

const char *text_finish(struct text *text)
{
    return text->items ? text->items : "";
}

/* Without the folders, which would make every row of a table long. */
static const char *short_origin(struct context *context, struct origin origin)
{
    if (!origin.file)
        return ir_format(context, "IR line %u", origin.ir_line);
    return path_name(origin_text(context, origin));
}

const char *memory_name(enum memory_space space)
{
    static const char *const names[] = {
#define X(id, name) name,
        MEMORY_TABLE(X)
#undef X
    };

    return names[space];
}

static const char *shape_text(struct context *context, const struct shape *shape)
{
    struct text text = {.context = context};

    for (unsigned axis = 0; axis < shape->rank; axis++)
        text_add(&text, "%s%u", axis ? "x" : "", shape->extent[axis]);
    return shape->rank ? text_finish(&text) : "1";
}

static int compare_bytes(const void *a, const void *b)
{
    const struct plan_buffer *one = *(struct plan_buffer *const *)a,
                             *other = *(struct plan_buffer *const *)b;

    if (buffer_bytes(one) != buffer_bytes(other))
        return buffer_bytes(one) > buffer_bytes(other) ? -1 : 1;
    return one->id < other->id ? -1 : 1;
}

struct plan_buffers buffers_at_peak(struct context *context, const struct plan *plan,
                                    enum memory_space space)
{
    uint32_t time = find_peak(context, &plan->buffers, space).time;
    struct plan_buffers live = {0};

    for (size_t i = 0; i < plan->buffers.count; i++) {
        struct plan_buffer *buffer = plan->buffers.items[i];

        if (buffer->space == space && buffer->first <= time && time <= buffer->last)
            PUSH(context, live, buffer);
    }
    if (live.count)
        qsort(live.items, live.count, sizeof *live.items, compare_bytes);
    return live;
}

/* In the terms of Triton. Any other instruction is named for its op, behind a v. */
static const char *maker_of(const struct plan_buffer *buffer)
{
    static const struct {
        const char *purpose, *words;
    } makers[] = {
        {"alloc", "bl.alloc"},
        {"carried", "loop variable"},
        {"fixpipe", "dot result"},
        {"merged", "if result"},
        {"mmad", "dot result"},
        {"nd2nz", "dot operand"},
        {"set_value", "element write"},
        {"vadd", "addition"},
        {"vand", "bitwise and"},
        {"vbrc", "broadcast"},
        {"vcmp", "comparison"},
        {"vconcat", "cat"},
        {"vdeinterleave", "split"},
        {"vdiv", "division"},
        {"vinterleave", "join"},
        {"vln", "log"},
        {"vmath", "libdevice"},
        {"vmax", "maximum"},
        {"vmin", "minimum"},
        {"vmod", "remainder"},
        {"vmul", "multiplication"},
        {"vmulext", "umulhi"},
        {"vnot", "bitwise not"},
        {"vor", "bitwise or"},
        {"vrec", "reciprocal"},
        {"vreduce", "reduction"},
        {"vreduce_index", "argmax or min"},
        {"vsel", "where or mask"},
        {"vshl", "shift"},
        {"vshr", "shift"},
        {"vsub", "subtraction"},
        {"vxor", "bitwise xor"},
    };

    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        if (strcmp(buffer->purpose, makers[i].purpose) == 0)
            return makers[i].words;
    }
    return buffer->purpose + (buffer->purpose[0] == 'v' && strcmp(buffer->purpose, "view") != 0);
}

static void print_heading(struct text *text)
{
    text_add(text, "%9s  %-6s  %-14s  %-12s  %-22s  %s\n", "bytes", "copies", "shape", "padded to",
             "made by", "source");
}

static void print_row(struct text *text, const struct plan_buffer *buffer)
{
    struct context *context = text->context;
    bool is_padded = shape_count(&buffer->padded_shape) > shape_count(&buffer->shape);

    text_add(
        text, "%9" PRIu64 "  %-6u  %-14s  %-12s  %-22s  %s\n", buffer_bytes(buffer), buffer->copies,
        ir_format(context, "%s %s", shape_text(context, &buffer->shape), dtype_name(buffer->dtype)),
        is_padded ? shape_text(context, &buffer->padded_shape) : "-",
        ir_format(context, "%s%s", maker_of(buffer), buffer->is_temporary ? " scratch" : ""),
        short_origin(context, buffer->origin));
}

void print_peak(struct text *text, const struct plan *plan, const struct soc *soc,
                enum memory_space space)
{
    struct plan_buffers live = buffers_at_peak(text->context, plan, space);
    uint64_t needed = plan->needed[space], capacity = memory_capacity(soc, space), listed = 0,
             rest = 0;

    text_add(text, "%s: %" PRIu64 " of %" PRIu64 " bytes, ", memory_titles[space], needed,
             capacity);
    if (needed > capacity)
        text_add(text, "%" PRIu64 " too many.", needed - capacity);
    else
        text_add(text, "%" PRIu64 " to spare: tiles could be %.2f times as large.",
                 capacity - needed, (double)(uint64_t)(capacity * 100 / needed) / 100);
    text_add(text, " Live at the peak:\n");
    print_heading(text);
    for (size_t i = 0; i < live.count; i++) {
        if (i < MAX_ROWS)
            print_row(text, live.items[i]);
        *(i < MAX_ROWS ? &listed : &rest) += buffer_bytes(live.items[i]);
    }
    if (rest)
        text_add(text, "%9" PRIu64 "  in %zu smaller buffers\n", rest, live.count - MAX_ROWS);
    if (needed > listed + rest)
        text_add(text, "%9" PRIu64 "  in gaps between buffers\n", needed - listed - rest);
}

const char *describe_memory(struct context *context, const struct plan *plan, const struct soc *soc)
{
    struct text text = {.context = context};

    for (enum memory_space space = 0; space < ON_CHIP_MEMORY_COUNT; space++) {
        if (plan->needed[space])
            print_peak(&text, plan, soc, space);
    }
    if (plan->core_type == CORE_MIX)
        text_add(&text, "Vector work is %s. Each program has %" PRIu64 " bytes of workspace.\n",
                 plan->shares_vector_work ? "split between two cores" : "not split",
                 plan->needed[MEMORY_WORKSPACE]);
    if (plan->sharing_obstacle)
        text_add(&text, "What is at %s prevents a split: %s.\n",
                 short_origin(context, *plan->sharing_obstacle), plan->sharing_reason);
    if (plan->pipeline_obstacle)
        text_add(&text, "A loop is not pipelined, because of what is at %s: %s.\n",
                 short_origin(context, *plan->pipeline_obstacle), plan->pipeline_reason);
    return text_finish(&text);
}

static void print_operands(struct text *text, const char *verb, const struct plan_buffers *buffers)
{
    for (size_t i = 0; i < buffers->count; i++)
        text_add(text, "%s b%u", i ? "" : verb, buffers->items[i]->id);
}

void print_step(struct text *text, const struct step *step, unsigned depth)
{
    const struct work *work = &step->work;
    bool is_work = step->kind == STEP_WORK;

    text_add(text, "%-6s %-4s %*s%s", is_work ? half_name(step->half) : "",
             is_work ? pipe_name(step->pipe) : "", 2 * depth, "", step->name);
    if (is_work)
        text_add(text, " %" PRIu64 " %s", work->elements, dtype_name(work->dtype));
    if (work->instructions > 1)
        text_add(text, " in %u parts", work->instructions);
    print_operands(text, ", reads", &step->reads);
    print_operands(text, ", writes", &step->writes);
    if (step->pipeline_depth)
        text_add(text, ", pipelined %u deep", step->pipeline_depth);
    if (work->ignores_mask)
        text_add(text, ", the whole tile");
    if (step->cause)
        text_add(text, ": %s", cause_text(step->cause));
    text_add(text, "  (%s)\n", short_origin(text->context, step->op->origin));
}

void print_buffers(struct text *text, const struct plan *plan)
{
    text_add(text, "%-6s  %-9s  %7s  %-9s", "buffer", "memory", "offset", "live");
    print_heading(text);
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const struct plan_buffer *buffer = plan->buffers.items[i];

        text_add(text, "b%-5u  %-9s  %7" PRIu64 "  %-9s", buffer->id, memory_titles[buffer->space],
                 buffer->offset, ir_format(text->context, "%u-%u", buffer->first, buffer->last));
        print_row(text, buffer);
    }
}

const char *list_plan_buffers(struct context *context, const struct plan *plan)
{
    struct text text = {.context = context};

    for (size_t i = 0; i < plan->buffers.count; i++) {
        const struct plan_buffer *buffer = plan->buffers.items[i];

        text_add(&text, "%s\t%sx%s\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%u\t%d\t%s\n",
                 memory_name(buffer->space), shape_text(context, &buffer->padded_shape),
                 dtype_name(buffer->dtype), buffer->offset, buffer->size, buffer->copies,
                 buffer->first, buffer->last, buffer->is_temporary,
                 buffer->origin.file ? origin_text(context, buffer->origin) : "");
    }
    return text_finish(&text);
}
