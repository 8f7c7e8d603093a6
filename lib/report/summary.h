/* The files of a whole program, with a row for each launch. */
#pragma once

#include "report/capture.h"
#include "report/draft.h"

enum summary_style {
    SUMMARY_MSPROF,  /* op_summary, op_statistic and msprof.json, each with a suffix */
    SUMMARY_PYTORCH, /* kernel_details, op_statistic and trace_view.json */
};

MUST_USE enum status summary_write(struct draft *draft, struct captures list,
                                   enum summary_style style, const char *suffix,
                                   struct error *error);
