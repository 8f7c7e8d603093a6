/* report.html: the files in page/, with a capture in them as JSON. */
#pragma once

#include "report/capture.h"
#include "report/draft.h"

/* Says which findings the user has not silenced. With no function, that is all of them. */
struct finding_filter {
    bool (*admits)(const void *context, const Wire__Finding *finding);
    const void *context;
};

void page_write(struct draft *draft, const struct capture *capture, struct finding_filter filter);
