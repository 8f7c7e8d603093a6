/* Checks a launch's arguments against the kernel's parameters, and turns them into bits. */
#pragma once

#include "base/error.h"
#include "npuclient.h"
#include "proto/npud.pb-c.h"

/* Fills one word for each parameter. A misfit is STATUS_BAD_INPUT, and names the parameter. */
MUST_USE enum status arguments_encode(const Wire__Summary *kernel, const npu_arg *args,
                                      size_t arg_count, uint64_t *out_words, struct error *error);
