#include "server/settings_values.h"

#include <grp.h>
#include <strings.h>

#include "base/number.h"
#include "wire/address.h"

enum status read_path(const struct yaml_node *node, void *out, const struct value_context *context)
{
    return yaml_as_string(node, out, context->error);
}

enum status read_socket_path(const struct yaml_node *node, void *out,
                             const struct value_context *context)
{
    struct sockaddr_un address;

    TRY(read_path(node, out, context));
    if (socket_address(node->text, &address, context->error) != STATUS_OK)
        return yaml_blame(node, node->key, context->error);
    return STATUS_OK;
}

enum status read_switch(const struct yaml_node *node, void *out,
                        const struct value_context *context)
{
    return yaml_as_bool(node, out, context->error);
}

enum status read_group(const struct yaml_node *node, void *out, const struct value_context *context)
{
    const char *name;
    wide_int number;

    TRY(yaml_as_string(node, &name, context->error));
    const struct group *group = getgrnam(name);
    if (group)
        *(gid_t *)out = group->gr_gid;
    else if (number_parse_integer(name, &number) && number >= 0 && number < NO_GROUP)
        *(gid_t *)out = number;
    else
        return yaml_fail(node, context->error, "there is no group '%.80s'", name);
    return STATUS_OK;
}

static enum status read_soc(const struct yaml_node *node, const struct soc **out_soc,
                            const struct value_context *context)
{
    const char *name;

    *out_soc = NULL;
    TRY(yaml_as_string(node, &name, context->error));
    if (strcasecmp(name, "any") != 0 &&
        soc_find(context->socs, name, out_soc, context->error) != STATUS_OK)
        return yaml_blame(node, node->key, context->error);
    return STATUS_OK;
}

static enum status add_devices(const struct yaml_node *node, struct device_list *devices,
                               const struct value_context *context)
{
    static const char *const keys[] = {"soc", "count", "memory_mib"};
    const struct yaml_node *value;
    int64_t count = 1, memory_mib = DEFAULT_DEVICE_MIB;
    const struct soc *soc;

    TRY(YAML_CHECK_KEYS(node, keys, context->error));
    TRY(yaml_require(node, "soc", &value, context->error));
    TRY(read_soc(value, &soc, context));
    if ((value = yaml_find(node, "count")))
        TRY(yaml_as_integer(value, 1, MAX_DEVICES, &count, context->error));
    if ((value = yaml_find(node, "memory_mib")))
        TRY(yaml_as_integer(value, 1, MAX_MIB, &memory_mib, context->error));
    if (devices->count + count > MAX_DEVICES)
        return yaml_fail(node, context->error, "there can be at most %d", MAX_DEVICES);
    while (count-- > 0)
        devices->items[devices->count++] = (struct device_settings){soc, mib_to_bytes(memory_mib)};
    return STATUS_OK;
}

enum status read_devices(const struct yaml_node *node, void *out,
                         const struct value_context *context)
{
    struct device_list *devices = out;

    if (node->kind != YAML_LIST || node->count == 0)
        return yaml_fail_expected(node, "a list of at least one {soc, count, memory_mib}",
                                  context->error);
    *devices = (struct device_list){0};
    for (size_t i = 0; i < node->count; i++)
        TRY(add_devices(&node->items[i], devices, context));
    return STATUS_OK;
}
