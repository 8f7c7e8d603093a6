#include "compile/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/nearest.h"
#include "base/number.h"

enum {
    MAX_NAME_SIZE = 96,
    DIGITS_SIZE = sizeof "18446744073709551615",
};

enum option_type {
    OPTION_BOOL,
    OPTION_NUMBER, /* whole, and not negative */
    OPTION_CHOICE,
    OPTION_TEXT,
};

static const struct option {
    const char *name;
    enum option_type type;
    const char *default_value; /* in canonical form; NULL if it depends on the chip or kernel */
    const char *choices;       /* separated by ", " */
} option_table[] = {
    /* Buffering and pipelining. */
    {"multibuffer", OPTION_BOOL, NULL, NULL},
    {"limit_auto_multi_buffer_of_local_buffer", OPTION_CHOICE, "no-l0c", "no-l0c, no-limit"},
    {"limit_auto_multi_buffer_only_for_local_buffer", OPTION_BOOL, "false", NULL},
    {"set_workspace_multibuffer", OPTION_NUMBER, NULL, NULL},
    {"tile_mix_vector_loop", OPTION_NUMBER, "2", NULL},
    {"tile_mix_cube_loop", OPTION_NUMBER, "2", NULL},
    {"enable_auto_bind_sub_block", OPTION_BOOL, NULL, NULL},
    {"auto_tile_and_bind_subblock", OPTION_BOOL, "true", NULL},
    {"enable_hivm_auto_cv_balance", OPTION_BOOL, "false", NULL},
    {"enable_ubuf_saving", OPTION_BOOL, "false", NULL},
    {"disable_size_align_for_cast", OPTION_BOOL, NULL, NULL},

    /* Synchronisation. */
    {"inject_barrier_all", OPTION_BOOL, "false", NULL},
    {"inject_block_all", OPTION_BOOL, "false", NULL},
    {"disable_auto_inject_block_sync", OPTION_BOOL, "false", NULL},
    {"sync_solver", OPTION_BOOL, "true", NULL},
    {"unit_flag", OPTION_BOOL, NULL, NULL},
    {"enable_sync_block_lock", OPTION_BOOL, "false", NULL},

    /* Passes. */
    {"add_auto_scheduling", OPTION_BOOL, "false", NULL},
    {"auto_blockify_size", OPTION_NUMBER, "1", NULL},
    {"enable_auto_vectorize_v2", OPTION_BOOL, NULL, NULL},
    {"enable_drop_unit_dims", OPTION_BOOL, NULL, NULL},
    {"enable_flatten", OPTION_BOOL, NULL, NULL},
    {"enable_mask_fallback_conversion", OPTION_BOOL, "false", NULL},
    {"enable_nd2nz_on_vector", OPTION_BOOL, "false", NULL},
    {"enable_select_analysis", OPTION_BOOL, "true", NULL},
    {"optimize_dynamic_offset", OPTION_BOOL, "false", NULL},

    /* The target and the front end. */
    {"arch", OPTION_TEXT, NULL, NULL},
    {"compile_on_910_95", OPTION_BOOL, NULL, NULL},
    {"mix_mode", OPTION_TEXT, NULL, NULL},
    {"stream", OPTION_NUMBER, NULL, NULL},
    {"debug", OPTION_BOOL, "false", NULL},
    {"use_bytecode", OPTION_BOOL, "true", NULL},
    {"sanitize_overflow", OPTION_BOOL, "true", NULL},
    {"enable_fp_fusion", OPTION_BOOL, "true", NULL},
    {"default_dot_input_precision", OPTION_CHOICE, "ieee", "ieee, hf32"},
    {"allowed_dot_input_precisions", OPTION_TEXT, NULL, NULL},

    /* For the 950 family. */
    {"enable_mixed_cv", OPTION_BOOL, NULL, NULL},
    {"enable_cce_vf_auto_sync", OPTION_BOOL, NULL, NULL},
    {"enable_cce_vf_remove_membar", OPTION_BOOL, NULL, NULL},
    {"enable_vf_fusion", OPTION_BOOL, "false", NULL},
    {"disable_tightly_coupled_buffer_reuse", OPTION_BOOL, "false", NULL},
    {"hfusion_enable_multiple_consumer_fusion", OPTION_BOOL, "false", NULL},
    {"vf_merge_level", OPTION_NUMBER, "1", NULL},
    {"auto_vectorize_v2_max_fused_ops_num", OPTION_NUMBER, NULL, NULL},
    {"prevec_max_fused_ops_num", OPTION_NUMBER, NULL, NULL},
    {"bisheng_options", OPTION_TEXT, NULL, NULL},

    /* For SIMT mode. */
    {"compile_mode", OPTION_CHOICE, "simd", "simd, unstructured_in_simt, simt_only"},
    {"parallel_mode", OPTION_CHOICE, "simd", "simd, simt"},
    {"force_simt_only", OPTION_BOOL, "false", NULL},
    {"force_simt_template", OPTION_BOOL, "false", NULL},
    {"num_warps", OPTION_NUMBER, "32", NULL},
    {"warp_size", OPTION_NUMBER, "32", NULL},
    {"shared_mem_dynamic_size", OPTION_NUMBER, NULL, NULL},
    {"simt_stack_limit", OPTION_NUMBER, NULL, NULL},
    {"enable_bishengir_simt_optimization", OPTION_NUMBER, "0", NULL},
    {"enable_simt_reorder_instruction", OPTION_BOOL, "false", NULL},
    {"disable_fma", OPTION_BOOL, "false", NULL},

    /* From Triton's GPU back ends: triton-ascend accepts and ignores them. */
    {"num_stages", OPTION_NUMBER, "1", NULL},
    {"num_ctas", OPTION_NUMBER, "1", NULL},
    {"cluster_dims", OPTION_TEXT, NULL, NULL},
    {"num_buffers_warp_spec", OPTION_NUMBER, "0", NULL},
    {"num_consumer_groups", OPTION_NUMBER, "0", NULL},
    {"reg_dec_producer", OPTION_NUMBER, "0", NULL},
    {"reg_inc_consumer", OPTION_NUMBER, "0", NULL},
    {"max_num_imprecise_acc_default", OPTION_NUMBER, "0", NULL},
    {"enable_warp_specialization", OPTION_BOOL, "false", NULL},
    {"enable_persistent", OPTION_BOOL, "false", NULL},
    {"optimize_epilogue", OPTION_BOOL, "false", NULL},
    {"allow_fp8e4nv", OPTION_BOOL, "false", NULL},
    {"llvm_version", OPTION_NUMBER, "15", NULL},
    {"kernel_name", OPTION_TEXT, "triton_", NULL},
    {"extern_libs", OPTION_TEXT, NULL, NULL},
    {"supported_fp8_dtypes", OPTION_TEXT, NULL, NULL},
    {"deprecated_fp8_dtypes", OPTION_TEXT, NULL, NULL},
};

_Static_assert(COUNT_OF(option_table) == OPTIONS_KNOWN, "options.h must count the table's rows");

static bool is_one_of(const char *word, const char *list,
                      int (*compare)(const char *, const char *, size_t))
{
    while (*list) {
        size_t length = strcspn(list, ",");

        if (strlen(word) == length && compare(word, list, length) == 0)
            return true;
        list += length + strspn(list + length, ", ");
    }
    return false;
}

static enum status find_option(const char *name, size_t *out_row, struct error *error)
{
    struct nearest nearest = {.given = name};

    for (*out_row = 0; *out_row < OPTIONS_KNOWN; ++*out_row) {
        if (strcmp(option_table[*out_row].name, name) == 0)
            return STATUS_OK;
    }
    for (size_t row = 0; row < OPTIONS_KNOWN; row++)
        nearest_offer(&nearest, option_table[row].name);
    if (nearest.best)
        return error_set(error, STATUS_BAD_INPUT, "unknown option '%s'; did you mean '%s'?", name,
                         nearest.best);
    return error_set(error, STATUS_BAD_INPUT, "unknown option '%s'", name);
}

/* The one spelling of the value, or NULL if it is not of the option's type. */
static const char *canonical_value(const struct option *option, const char *text,
                                   char digits[static DIGITS_SIZE])
{
    wide_int number;

    switch (option->type) {
    case OPTION_BOOL:
        if (is_one_of(text, "true, yes, on, 1", strncasecmp))
            return "true";
        return is_one_of(text, "false, no, off, 0", strncasecmp) ? "false" : NULL;
    case OPTION_NUMBER:
        if (!number_parse_integer(text, &number) || number < 0)
            return NULL;
        snprintf(digits, DIGITS_SIZE, "%" PRIu64, (uint64_t)number);
        return digits;
    case OPTION_CHOICE:
        return is_one_of(text, option->choices, strncmp) ? text : NULL;
    default:
        return text;
    }
}

static enum status fail_value(const struct option *option, const char *text, struct error *error)
{
    if (option->type == OPTION_CHOICE)
        return error_set(error, STATUS_BAD_INPUT, "option %s takes one of %s, not '%s'",
                         option->name, option->choices, text);
    return error_set(error, STATUS_BAD_INPUT, "option %s takes %s, not '%s'", option->name,
                     option->type == OPTION_BOOL ? "true or false" : "a whole number from 0", text);
}

enum status options_assign(struct options *options, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    char name[MAX_NAME_SIZE], digits[DIGITS_SIZE];
    size_t row;

    if (!equals)
        return error_set(error, STATUS_BAD_INPUT, "option '%s' needs a value, as in name=value",
                         assignment);
    snprintf(name, sizeof name, "%.*s", (int)(equals - assignment), assignment);
    TRY(find_option(name, &row, error));

    const struct option *option = &option_table[row];
    const char *text = equals + 1;
    if (is_one_of(text, "None, null, ~", strncasecmp)) {
        options->values[row] = NULL;
        return STATUS_OK;
    }

    const char *value = canonical_value(option, text, digits);
    if (!value)
        return fail_value(option, text, error);
    if (option->default_value && strcmp(value, option->default_value) == 0) {
        options->values[row] = NULL;
        return STATUS_OK;
    }
    options->values[row] = arena_strndup(&options->arena, value, strlen(value));
    return options->values[row] ? STATUS_OK : error_out_of_memory(error);
}

void options_describe(const struct options *options, struct buffer *text)
{
    for (size_t row = 0; row < OPTIONS_KNOWN; row++) {
        const char *value = options->values[row];

        /* With its length in front, no text can pose as further options. */
        if (value)
            buffer_printf(text, "%s=%zu:%s\n", option_table[row].name, strlen(value), value);
    }
}

void options_release(struct options *options)
{
    arena_release(&options->arena);
    *options = (struct options){0};
}
