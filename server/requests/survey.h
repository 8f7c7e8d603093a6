/* Requests that go through the whole cache. They take turns, so as to leave the disk to compiles.
 */
#pragma once

#include "server/requests/job.h"

enum survey_kind {
    SURVEY_COUNT,
    SURVEY_LIST,
    SURVEY_CLEAR,
};

/* Listing and clearing concern the asker's own entries, unless `of_all_users`. */
MUST_USE enum status survey_begin(const struct call *call, enum survey_kind kind, bool of_all_users,
                                  struct error *error);
