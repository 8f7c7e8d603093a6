#include "server/schedule/task.h"

#include "wire/message.h"

void task_init(struct task *task, const struct task_type *type, struct user *user)
{
    *task = (struct task){.type = type, .user = user};
    list_init(&task->in_queue);
}

void task_fail(struct task *task, struct error *error)
{
    Wire__Failure failure = failure_from_error(error);
    Wire__Outcome outcome = WIRE__OUTCOME__INIT;

    outcome.failure = &failure;
    task->type->finish(task, &outcome);
}

enum status error_cancelled(struct error *error)
{
    return error_set(error, STATUS_CANCELLED, "the request was cancelled");
}
