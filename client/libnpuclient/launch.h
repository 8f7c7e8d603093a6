/* A launch, as the rest of the library sees it. */
#pragma once

#include "base/buffer.h"
#include "npuclient.h"

/* Appends the latest run to a list of captures. Returns false if it has no profile. */
bool launch_capture(const npu_launch *launch, uint64_t step, struct buffer *list);
