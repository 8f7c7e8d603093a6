#include "server/task.h"

#include "wire/message.h"

void task_init(struct task *task, const struct task_type *type, uid_t uid)
{
    *task = (struct task){.type = type, .uid = uid};
    list_init(&task->in_queue);
}

void task_fail(struct task *task, struct error *error)
{
    Wire__Failure failure = failure_from_error(error);
    Wire__Outcome outcome = WIRE__OUTCOME__INIT;

    outcome.failure = &failure;
    task->type->finish(task, &outcome);
}
