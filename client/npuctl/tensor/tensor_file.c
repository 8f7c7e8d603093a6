#include "client/npuctl/tensor/tensor_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "client/npuctl/tensor/npy.h"
#include "client/npuctl/tensor/safetensors.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, ".bin and .safetensors are not swapped");

/* Other formats that are found under the name .bin, and would pass for elements. */
static const struct disguise {
    const char *magic, *complaint;
} disguises[] = {
    {"\x93NUMPY", "is a .npy file; give it that suffix"},
    {"PK\3\4", "is an archive, as torch.save writes; save the tensor as .npy or .safetensors"},
};

bool is_raw_file(const char *path)
{
    return path_has_suffix(path, ".bin");
}

const char *tensor_file_entry(const char *name)
{
    const char *suffix = strcasestr(name, SAFETENSORS_SUFFIX ":");

    return suffix ? suffix + strlen(SAFETENSORS_SUFFIX ":") : NULL;
}

bool is_tensor_file(const char *name)
{
    return path_has_suffix(name, ".npy") || is_raw_file(name) ||
           path_has_suffix(name, SAFETENSORS_SUFFIX) || tensor_file_entry(name);
}

static enum status refuse_disguise(FILE *file, struct error *error)
{
    char start[8] = {0};

    if (fread(start, 1, sizeof start, file) < sizeof start && ferror(file))
        return error_set(error, STATUS_BAD_INPUT, "cannot be read: %s", strerror(errno));
    for (size_t i = 0; i < COUNT_OF(disguises); i++) {
        if (memcmp(start, disguises[i].magic, strlen(disguises[i].magic)) == 0)
            return error_set(error, STATUS_BAD_INPUT, "%s", disguises[i].complaint);
    }
    rewind(file);
    return STATUS_OK;
}

static enum status read_raw(FILE *file, size_t size, const struct tensor_file *source,
                            enum dtype dtype, struct arena *arena, struct tensor *tensor,
                            struct error *error)
{
    const struct shape flat = {.rank = 1, .sizes = {size / dtype_size(dtype)}};
    const struct shape *shape = source->shape ? source->shape : &flat;

    TRY(refuse_disguise(file, error));
    if (size % dtype_size(dtype) != 0)
        return error_set(error, STATUS_BAD_INPUT, "has %zu bytes, which is no whole number of %s",
                         size, dtype_name(dtype));
    if (tensor_describe(dtype, shape, tensor, error) != STATUS_OK)
        return error_prefix(error, "cannot be loaded: ");
    if (tensor_bytes(tensor) != size)
        return error_set(error, STATUS_BAD_INPUT,
                         "has %zu bytes, but %zu elements of %s take %zu; is it of another type?",
                         size, tensor->count, dtype_name(dtype), tensor_bytes(tensor));
    return tensor_read(file, dtype, shape, arena, tensor, error);
}

enum status tensor_file_read(const struct tensor_file *source, enum dtype dtype,
                             struct arena *arena, struct tensor *out_tensor, struct error *error)
{
    const char *path = source->path;
    struct stat about = {0};
    enum status status;

    if (!is_raw_file(path) && !path_has_suffix(path, SAFETENSORS_SUFFIX))
        return npy_read(path, dtype, arena, out_tensor, error);
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return error_set(error, STATUS_BAD_INPUT, "%s is not a regular file", path);

    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, STATUS_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    if (is_raw_file(path))
        status = read_raw(file, about.st_size, source, dtype, arena, out_tensor, error);
    else
        status = safetensors_read(file, source, dtype, arena, out_tensor, error);
    fclose(file);
    return status == STATUS_OK ? status : error_prefix(error, "%s ", path);
}

enum status tensor_file_write(const struct tensor_file *target, const struct tensor *tensor,
                              struct error *error)
{
    if (is_raw_file(target->path))
        return tensor_write(tensor, &(struct buffer){0}, target->path, error);
    if (path_has_suffix(target->path, SAFETENSORS_SUFFIX))
        return safetensors_write(target->path, target->parameter, tensor, error);
    return npy_write(target->path, tensor, error);
}
