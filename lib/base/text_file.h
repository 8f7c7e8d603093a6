/* Text as editors and shells save it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Reads into an empty buffer. UTF-16, which PowerShell's `>` writes, becomes UTF-8. */
MUST_USE enum status text_file_read(const char *path, struct buffer *text, struct error *error);
