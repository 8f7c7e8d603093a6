/* The timeline in Chrome's trace format, as `msprof op simulator` writes it. */
#pragma once

#include "report/capture.h"
#include "report/draft.h"

/* Writes trace.json, and NAME/trace.json for each core that has spans. */
void trace_json_write(struct draft *draft, const struct capture *capture);
