/* Turns the description of a tensor into its elements. */
#include "client/npuctl/job/argument.h"

#include "client/npuctl/tensor/npy.h"
#include "client/npuctl/tensor/random.h"

static enum status read_integer_bound(const struct yaml_node *node, wide_int *out_bound,
                                      struct error *error)
{
    if (node->kind != YAML_SCALAR || !number_parse_integer(node->text, out_bound))
        return yaml_fail_expected(node, "an integer", error);
    return STATUS_OK;
}

static enum status fill_range(struct argument *argument, struct error *error)
{
    const struct yaml_node *bounds = argument->range->items;
    struct tensor *tensor = &argument->initial;

    if (dtype_is_float(tensor->dtype)) {
        double low, high;
        TRY(yaml_as_real(&bounds[0], &low, error));
        TRY(yaml_as_real(&bounds[1], &high, error));
        return random_fill_floats(tensor, argument->seed, low, high, error);
    }

    wide_int low = 0, high = 0;
    TRY(read_integer_bound(&bounds[0], &low, error));
    TRY(read_integer_bound(&bounds[1], &high, error));
    return random_fill_integers(tensor, argument->seed, low, high, error);
}

static enum status load_initial(struct argument *argument, struct arena *arena, struct error *error)
{
    enum dtype dtype = argument->param->dtype;
    struct tensor *tensor = &argument->initial;

    if (argument->fill == FILL_FILE)
        return npy_read(argument->file, dtype, arena, tensor, error);

    TRY(tensor_describe(dtype, &argument->shape, tensor, error));
    if (argument->fill == FILL_ZEROS)
        return STATUS_OK;

    TRY(tensor_allocate(tensor, arena, error));
    if (argument->range)
        return fill_range(argument, error);
    random_fill_normal(tensor, argument->seed);
    return STATUS_OK;
}

static enum status load_expected(struct argument *argument, struct arena *arena,
                                 struct error *error)
{
    struct buffer text = {0};

    TRY(npy_read(argument->expect, argument->param->dtype, arena, &argument->expected, error));
    if (shape_equal(&argument->expected.shape, &argument->initial.shape))
        return STATUS_OK;

    shape_print(&argument->expected.shape, &text);
    buffer_puts(&text, ", but the tensor has ");
    shape_print(&argument->initial.shape, &text);
    error_set(error, STATUS_BAD_INPUT, "%s has the shape %s", argument->expect, buffer_text(&text));
    buffer_release(&text);
    return STATUS_BAD_INPUT;
}

enum status argument_load(struct argument *argument, struct arena *arena, struct error *error)
{
    enum status status = load_initial(argument, arena, error);

    if (status == STATUS_OK && argument->expect)
        status = load_expected(argument, arena, error);
    return status == STATUS_OK ? status : argument_blame(argument, error);
}
