#include "client/npuctl/interrupt.h"

#include <signal.h>
#include <unistd.h>

#include "client/npuctl/report/report.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* Made beforehand, since a handler may not allocate. */
static struct buffer last_words;
static int exit_code;

static sigset_t stop_set(void)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(&set, stop_signals[i]);
    return set;
}

static void report_and_exit(int signal_number)
{
    ssize_t written = write(STDOUT_FILENO, last_words.data, last_words.size);

    (void)signal_number;
    (void)written;
    _exit(exit_code);
}

void interrupt_arm(void)
{
    struct sigaction action = {.sa_handler = report_and_exit, .sa_mask = stop_set()}, before;
    struct report report = {0};

    exit_code = status_exit_code(error_set(&report.outcome, STATUS_CANCELLED, "interrupted"));
    report_as_json(&report, &last_words);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        /* What nohup or a shell has set to be ignored stays so. */
        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    }
}

void interrupt_disarm(void)
{
    sigset_t set = stop_set();

    sigprocmask(SIG_BLOCK, &set, NULL);
    buffer_release(&last_words);
}
