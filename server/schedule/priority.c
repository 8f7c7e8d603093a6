#include "server/schedule/priority.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "server/users.h"

static bool set_class(pid_t thread, int policy)
{
    return sched_setscheduler(thread, policy, &(struct sched_param){0}) == 0;
}

static void *try_leaving_idle(void *out_works)
{
    *(bool *)out_works = set_class(0, SCHED_IDLE) && set_class(0, SCHED_OTHER);
    return NULL;
}

/* It depends on capabilities, RLIMIT_NICE and security modules, so a spare thread finds out. */
static bool can_leave_idle(void)
{
    static bool is_known, works;
    pthread_t thread;

    if (!is_known && pthread_create(&thread, NULL, try_leaving_idle, &works) == 0)
        pthread_join(thread, NULL);
    is_known = true;
    return works;
}

void priority_set_threads(struct priority *priority, const int32_t *ids, size_t count)
{
    priority->threads = count ? calloc(count, sizeof *priority->threads) : NULL;
    for (size_t i = 0; priority->threads && i < count; i++)
        priority->threads[priority->thread_count++] = ids[i];
}

void priority_release(struct priority *priority)
{
    free(priority->threads);
}

uint64_t priority_take_cpu_time(struct priority *priority)
{
    uint64_t before = priority->cpu_ns;
    struct timespec time;
    clockid_t clock;

    if (clock_getcpuclockid(priority->pid, &clock) == 0 && clock_gettime(clock, &time) == 0)
        priority->cpu_ns = time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
    return priority->cpu_ns - before;
}

static void set_lowered(struct priority *priority, bool is_lowered)
{
    for (size_t i = 0; priority->is_lowered != is_lowered && i < priority->thread_count; i++)
        set_class(priority->threads[i], is_lowered ? SCHED_IDLE : SCHED_OTHER);
    priority->is_lowered = is_lowered;
}

static void set_stopped(struct priority *priority, bool is_stopped)
{
    if (priority->is_stopped != is_stopped)
        kill(priority->pid, is_stopped ? SIGSTOP : SIGCONT);
    priority->is_stopped = is_stopped;
}

void priority_hold_back(struct priority *priority, bool is_anyone_waiting)
{
    bool can_lower = priority->thread_count > 0 && can_leave_idle();

    set_lowered(priority, can_lower);
    set_stopped(priority, !can_lower && is_anyone_waiting);
}

void priority_restore(struct priority *priority)
{
    set_lowered(priority, false);
    set_stopped(priority, false);
}
