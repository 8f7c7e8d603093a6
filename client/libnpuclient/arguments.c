#include "arguments.h"

#include <inttypes.h>

#include "base/dtype.h"

static const char *describe_kind(uint64_t kind)
{
    switch (kind) {
    case NPU_ARG_POINTER:
        return "a pointer";
    case NPU_ARG_INT:
    case NPU_ARG_UINT:
        return "an integer";
    case NPU_ARG_FLOAT:
        return "a float";
    default:
        return "of no known kind";
    }
}

static enum status fail_kind(const Wire__Param *param, const npu_arg *arg, struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT, "parameter %s takes %s%s, but its argument is %s",
                     param->name, param->is_pointer ? "a pointer to " : "",
                     dtype_name(param->dtype), describe_kind(arg->kind));
}

/* TTIR's integers have no sign, so a number fits if it does as signed or as unsigned. */
static enum status encode_integer(const Wire__Param *param, const npu_arg *arg, uint64_t *out_word,
                                  struct error *error)
{
    bool is_negative = arg->kind == NPU_ARG_INT && arg->value.i < 0;

    if (arg->kind != NPU_ARG_INT && arg->kind != NPU_ARG_UINT)
        return fail_kind(param, arg, error);

    *out_word = dtype_wrap(param->dtype, arg->value.u);
    if (is_negative ? dtype_to_signed(param->dtype, *out_word) == arg->value.i
                    : *out_word == arg->value.u)
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT, "parameter %s takes %s, which cannot hold %s%" PRIu64,
                     param->name, dtype_name(param->dtype), is_negative ? "-" : "",
                     is_negative ? -arg->value.u : arg->value.u);
}

static enum status encode_float(const Wire__Param *param, const npu_arg *arg, uint64_t *out_word,
                                struct error *error)
{
    switch (arg->kind) {
    case NPU_ARG_INT:
        *out_word = dtype_from_double(param->dtype, (double)arg->value.i);
        return STATUS_OK;
    case NPU_ARG_UINT:
        *out_word = dtype_from_double(param->dtype, (double)arg->value.u);
        return STATUS_OK;
    case NPU_ARG_FLOAT:
        *out_word = dtype_from_double(param->dtype, arg->value.f);
        return STATUS_OK;
    default:
        return fail_kind(param, arg, error);
    }
}

static enum status encode(const Wire__Param *param, const npu_arg *arg, uint64_t *out_word,
                          struct error *error)
{
    if (!param->is_pointer)
        return dtype_is_float(param->dtype) ? encode_float(param, arg, out_word, error)
                                            : encode_integer(param, arg, out_word, error);
    if (arg->kind != NPU_ARG_POINTER)
        return fail_kind(param, arg, error);
    *out_word = (uintptr_t)arg->value.pointer;
    return STATUS_OK;
}

static enum status check_count(const Wire__Summary *kernel, size_t given, struct error *error)
{
    size_t wanted = kernel->n_params;

    if (given == wanted)
        return STATUS_OK;
    if (wanted == 0)
        return error_set(error, STATUS_BAD_INPUT, "%s takes no arguments, but got %zu",
                         kernel->name, given);
    return error_set(error, STATUS_BAD_INPUT, "%s takes %zu argument%s, but got %zu: %s %s",
                     kernel->name, wanted, wanted == 1 ? "" : "s", given,
                     given < wanted ? "there is none for" : "its last parameter is",
                     kernel->params[MIN_OF(given, wanted - 1)]->name);
}

enum status arguments_encode(const Wire__Summary *kernel, const npu_arg *args, size_t arg_count,
                             uint64_t *out_words, struct error *error)
{
    TRY(check_count(kernel, arg_count, error));
    for (size_t i = 0; i < arg_count; i++)
        TRY(encode(kernel->params[i], &args[i], &out_words[i], error));
    return STATUS_OK;
}
