/* How a public call ends: with a status, and with the calling thread's error filled in. */
#pragma once

#include "base/error.h"
#include "npuclient.h"

/* What npu_error_message() and npu_error_source() report. */
struct error *thread_error(void);

static inline npu_status public_status(enum status status)
{
    return (npu_status)status;
}
