/*
 * Retries. After a deadlock, which has left the tensors as they were, the kernel is compiled and
 * launched again with each rung of a ladder of options. The launch keeps its place in its stream,
 * but gives up its device between attempts.
 */
#pragma once

#include "server/requests/launch.h"

/* Says whether a deadlock would be retried. If so, it makes the attempts and ends the launch. */
bool retry_take_over(struct launch_job *launch);
void retry_after_attempt(struct retry *retry, Wire__Outcome *outcome);

/* Says whether it was waiting for a compile; then the launch has ended. */
bool retry_cancel_compile(struct retry *retry);
