/* The steps that commands share: read the job, reach a daemon, compile. */
#pragma once

#include <npuclient.h>

#include "client/npuctl/job/signature.h"
#include "client/npuctl/report/report.h"
#include "client/npuctl/request.h"

struct session {
    struct arena arena;
    struct job job;
    npu_client *client;
    bool owns_client;
    npu_kernel *kernel;
    struct signature signature;
};

/* Passes on the result of a call to libnpuclient, with its message if it failed. */
MUST_USE enum status from_library(npu_status status, struct error *error);

MUST_USE enum status connect_as_asked(const struct request *request, npu_client **out_client,
                                      struct error *error);

/* Fills a zeroed session, which must be closed whatever the outcome. */
MUST_USE enum status session_open(struct session *session, const struct request *request,
                                  struct report *report);
void session_close(struct session *session);
