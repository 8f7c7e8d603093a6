#include "soc/timing.h"

#include <string.h>

static const double smallest_divisor = 1e-3, largest_constant = 1e6;

static const struct constant {
    const char *name;
    size_t offset;
} constants[] = {
#define X(name) {#name, offsetof(struct timing, name)},
    TIMING_TABLE(X)
#undef X
#define X(id, name)                                                        \
    {name "_start_up", offsetof(struct timing, work[WORK_##id].start_up)}, \
        {name "_each", offsetof(struct timing, work[WORK_##id].each)},
        WORK_TABLE(X)
#undef X
};

static bool is_valid(const struct constant *constant, double value)
{
    bool is_divisor = strstr(constant->name, "gbps") || strstr(constant->name, "mhz") ||
                      strstr(constant->name, "bank_kib");

    return value >= (is_divisor ? smallest_divisor : 0) && value <= largest_constant;
}

enum status timing_read(const struct yaml_node *mapping, struct timing *timing, struct error *error)
{
    if (!mapping)
        return STATUS_OK;
    TRY(YAML_CHECK_KEYS(mapping, constants, error));

    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const struct yaml_node *node = yaml_find(mapping, constants[i].name);
        double value;

        if (!node)
            continue;
        TRY(yaml_as_real(node, &value, error));
        if (!is_valid(&constants[i], value))
            return yaml_fail_expected(node, "a positive number of at most a million", error);
        memcpy((char *)timing + constants[i].offset, &value, sizeof value);
    }
    return STATUS_OK;
}

enum status timing_read_common(struct timing *timing, struct error *error)
{
    static const char text[] =
#include "lib/soc/timing.inc"
        ;
    struct arena arena = {0};
    const struct yaml_node *mapping;

    enum status status = yaml_read_text(&arena, "timing.yaml", text, strlen(text), &mapping, error);
    if (status == STATUS_OK)
        status = timing_read(mapping, timing, error);
    arena_release(&arena);
    return status;
}

bool timing_is_valid(const struct timing *timing)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        double value;

        memcpy(&value, (const char *)timing + constants[i].offset, sizeof value);
        if (!is_valid(&constants[i], value))
            return false;
    }
    return true;
}
