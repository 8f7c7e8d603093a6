#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum status file_read(const char *path, size_t max_size, struct buffer *contents,
                      struct error *error)
{
    FILE *file = fopen(path, "rbe");
    char chunk[16384];
    size_t total = 0;

    if (!file)
        return error_set(error, STATUS_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    while (total <= max_size && !feof(file) && !ferror(file)) {
        size_t size = fread(chunk, 1, sizeof chunk, file);
        buffer_append(contents, chunk, size);
        total += size;
    }
    int failure = ferror(file) ? errno : 0;
    fclose(file);

    if (failure)
        return error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(failure));
    if (total > max_size)
        return error_set(error, STATUS_BAD_INPUT, "%s is larger than %zu bytes", path, max_size);
    return contents->failed ? error_out_of_memory(error) : STATUS_OK;
}
