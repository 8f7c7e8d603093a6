#include "client/npuctl/job/signature.h"

#include <string.h>

#include "base/nearest.h"

void signature_print(const struct signature *signature, struct buffer *text)
{
    buffer_printf(text, "%s(", signature->name);
    for (size_t i = 0; i < signature->count; i++) {
        const struct param *param = &signature->params[i];
        buffer_printf(text, "%s%s: %s%s", i ? ", " : "", param->name, param->is_pointer ? "*" : "",
                      dtype_name(param->dtype));
    }
    buffer_puts(text, ")");
}

static enum status add_signature(const struct signature *signature, struct error *error)
{
    struct buffer text = {0};

    buffer_printf(&text, "%s; the kernel is ", error->message);
    signature_print(signature, &text);
    error_set(error, STATUS_BAD_INPUT, "%s", buffer_text(&text));
    buffer_release(&text);
    return STATUS_BAD_INPUT;
}

static enum status find_param(const struct signature *signature,
                              const struct job_argument *argument, size_t *out_index,
                              struct error *error)
{
    struct nearest nearest = {.given = argument->name};

    for (*out_index = 0; *out_index < signature->count; ++*out_index) {
        if (strcmp(signature->params[*out_index].name, argument->name) == 0)
            return STATUS_OK;
        nearest_offer(&nearest, signature->params[*out_index].name);
    }
    if (nearest.best)
        return yaml_fail(&argument->value, error, "there is no parameter '%s'; did you mean '%s'?",
                         argument->name, nearest.best);
    yaml_fail(&argument->value, error,
              "there is no parameter '%s' (constexprs are already compiled in)", argument->name);
    return add_signature(signature, error);
}

enum status signature_match(const struct signature *signature, const struct job *job,
                            const struct job_argument **out_matched, struct error *error)
{
    size_t position = 0;

    for (const struct job_argument *given = job->arguments; given; given = given->next) {
        size_t index = position;
        if (given->name) {
            TRY(find_param(signature, given, &index, error));
        } else if (position++ == signature->count) {
            yaml_fail(&given->value, error, "argument %zu is one too many", position);
            return add_signature(signature, error);
        }
        if (out_matched[index] && out_matched[index]->from_command_line)
            return yaml_fail(&given->value, error, "%s is given twice",
                             signature->params[index].name);
        out_matched[index] = given;
    }

    for (size_t i = 0; i < signature->count; i++) {
        if (!out_matched[i]) {
            error_set(error, STATUS_BAD_INPUT, "%s: %s has no argument",
                      job->path ? job->path : COMMAND_LINE, signature->params[i].name);
            return add_signature(signature, error);
        }
    }
    return STATUS_OK;
}
