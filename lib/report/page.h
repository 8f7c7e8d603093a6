/* report.html: the files in page/, with a capture in them as JSON. */
#pragma once

#include "report/capture.h"
#include "report/draft.h"

void page_write(struct draft *draft, const struct capture *capture);
