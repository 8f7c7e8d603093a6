#include "chip/program.h"

#include <string.h>

#include "base/dtype.h"
#include "chip/costs.h"
#include "format/flags.h"

enum {
    MAX_PLACES = 1024
};

static bool is_valid_header(const struct schedule_header *header, size_t size)
{
    uint64_t segments = (uint64_t)header->segment_count * header->version_count;

    return header->version_count - 1 < 2 && header->core_type <= CORE_MIX &&
           header->places - 1 < MAX_PLACES && header->vector_cores <= 2 &&
           (header->vector_cores == 0) == (header->core_type == CORE_AIC) &&
           header->site_count - 1 <= header->action_count && header->lock_count <= UINT16_MAX + 1 &&
           header->grid_place.file < header->text_size &&
           header->pipeline_obstacle.file < header->text_size &&
           header->pipeline_reason < header->text_size &&
           header->sharing_reason < header->text_size &&
           header->sharing_obstacle.file < header->text_size && timing_is_valid(&header->timing) &&
           size == sizeof *header + segments * sizeof(struct segment) +
                       (uint64_t)header->action_count * sizeof(struct action) + header->text_size;
}

static bool is_valid_control(const struct schedule_header *header, const struct control *control)
{
    if (control->half >= HALF_COUNT || control->pipe > PIPE_ALL || control->slots == 0 ||
        control->other_pipe > PIPE_ALL)
        return false;
    switch (control->kind) {
    case ACTION_WORK:
        return control->pipe != PIPE_ALL;
    case ACTION_SET_EVENT:
    case ACTION_WAIT_EVENT:
        return control->pipe != PIPE_ALL && control->other_pipe != PIPE_ALL &&
               control->id + control->slots <= EVENT_IDS && !(control->traits & HAS_DYNAMIC_ID);
    case ACTION_SET_FLAG:
    case ACTION_WAIT_FLAG:
        return control->mode <= FLAG_ONE_TO_ONE && control->lag < FLAG_CAPACITY;
    case ACTION_LOCK:
    case ACTION_UNLOCK:
    case ACTION_FREE_LOCK:
        return control->id < header->lock_count && control->slots == 1 &&
               !(control->traits & HAS_DYNAMIC_ID);
    default:
        return control->kind < ACTION_KIND_COUNT;
    }
}

static bool is_valid_action(const struct schedule_header *header, const struct action *action)
{
    return is_valid_control(header, &action->control) && action->name < header->text_size &&
           action->place.file < header->text_size && action->signaller.file < header->text_size &&
           action->work < WORK_KIND_COUNT && action->dtype < DTYPE_COUNT &&
           action->site < header->site_count && action->cause < CAUSE_COUNT;
}

static enum status damaged(struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT, "the compiled kernel is damaged, in its schedule");
}

/* A core that loops over its programs starts the next while the last stores are under way. */
static void leave_last_stores(struct operation *operations, struct segment segment)
{
    struct operation *first = operations + segment.first, *end = first + segment.count;

    if (first == end || end[-1].action.control.kind != ACTION_END)
        return;
    for (struct operation *operation = first; operation < end; operation++) {
        if (operation->action.site && operation->action.control.pipe == PIPE_MTE3)
            operation->latency = 0;
    }
}

/* The store of a scalar is one too, since it goes through UB and not through the scalar cache. */
static bool is_transfer(const struct action *action)
{
    bool is_plain_store = (action->control.traits & (WRITES_MEMORY | IS_DISCRETE)) == WRITES_MEMORY;

    return action->site && (action->work == WORK_TRANSFER || is_plain_store);
}

enum status program_load(struct arena *arena, const void *schedule, size_t size,
                         struct program *out_program, struct error *error)
{
    struct schedule_header header;

    if (size < sizeof header)
        return damaged(error);
    memcpy(&header, schedule, sizeof header);
    if (!is_valid_header(&header, size))
        return damaged(error);

    size_t segment_count = (size_t)header.segment_count * header.version_count;
    const char *bytes = (const char *)schedule + sizeof header;
    const char *actions = bytes + segment_count * sizeof(struct segment);
    struct segment *segments = arena_array(arena, segment_count + 1, sizeof *segments);
    struct operation *operations = arena_array(arena, header.action_count + 1, sizeof *operations);
    const char *text =
        arena_strndup(arena, (const char *)schedule + size - header.text_size, header.text_size);
    const struct operation **transfers =
        arena_array(arena, header.site_count, sizeof(struct operation *));
    if (!segments || !operations || !transfers || !text)
        return error_out_of_memory(error);

    memcpy(segments, bytes, segment_count * sizeof *segments);
    for (size_t i = 0; i < segment_count; i++) {
        if ((uint64_t)segments[i].first + segments[i].count > header.action_count)
            return damaged(error);
    }
    for (size_t i = 0; i < header.action_count; i++) {
        memcpy(&operations[i].action, actions + i * sizeof(struct action), sizeof(struct action));
        if (!is_valid_action(&header, &operations[i].action))
            return damaged(error);
        cost_operation(&header, &operations[i]);
        if (is_transfer(&operations[i].action))
            transfers[operations[i].action.site] = &operations[i];
    }
    for (size_t i = 0; i < segment_count && header.loops_on_core; i++)
        leave_last_stores(operations, segments[i]);

    const struct timing *timing = &header.timing;
    double block = header.core_type == CORE_AIV ? timing->block_cycles : timing->cube_block_cycles;
    *out_program = (struct program){
        header,
        segments,
        operations,
        transfers,
        text,
        {(uint32_t)timing->event_cycles, (uint32_t)timing->barrier_cycles,
         (uint32_t)timing->flag_cycles, (uint32_t)timing->lock_cycles,
         (uint32_t)(header.loops_on_core ? timing->looped_block_cycles : block)},
    };
    return STATUS_OK;
}

void program_describe_place(const struct program *program, struct place place, const char *ir_name,
                            char source[ERROR_SOURCE_SIZE])
{
    error_format_source(source, place.file ? program->text + place.file : ir_name, place.line);
}
