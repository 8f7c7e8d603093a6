/* Tells TTIR from the files that people take for it. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

/* Whether a file was meant as a kernel, be it TTIR or not, rather than as a job. */
bool is_kernel_file(const char *path, const struct buffer *contents);

/* If a file that failed to compile is not TTIR at all, makes `error` say what it is instead. */
void kernel_file_explain(const char *path, const struct buffer *contents, struct error *error);
