#include "client/npuctl/profile/child.h"

#include <errno.h>
#include <fcntl.h>
#include <npuclient.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_NANOSECONDS = 20 * 1000 * 1000
};

struct child {
    pid_t pid;
    int status; /* as from waitpid() */
    bool was_interrupted, had_enough;
};

static bool pass_silences(const struct word_list *silenced)
{
    const char *inherited = getenv("NPUD_SILENCE");
    struct buffer rules = {0};

    buffer_puts(&rules, inherited ? inherited : "");
    for (size_t i = 0; i < silenced->count; i++)
        buffer_printf(&rules, "%s%s", rules.size ? "," : "", silenced->words[i]);

    bool is_set = !rules.failed && setenv("NPUD_SILENCE", buffer_text(&rules), true) == 0;
    buffer_release(&rules);
    return is_set;
}

/* The options of a launch reach a Python program as the variables that it reads anyway. */
static enum status pass_options(const struct request *request, struct error *error)
{
    const char *ranges = request->profile.ranges ? request->profile.ranges : "*";
    char seconds[32];

    if (request->options.count || request->grid.rank || request->repeat > 1 ||
        request->save_folder || request->dump || request->private_daemon ||
        request->device != NPU_ANY_DEVICE)
        return error_set(error, STATUS_BAD_INPUT,
                         "-O, --grid, --repeat, --device, --save-all, --dump and --private are for "
                         "a job; '%s' is taken for a program, which chooses those itself",
                         request->profile.program[0]);

    snprintf(seconds, sizeof seconds, "%.3f", (double)request->timeout_ms / 1000);
    const char *const variables[][2] = {
        {"NPUD_SOC", request->soc},
        {"NPUD_TOOLCHAIN", request->toolchain},
        {"NPUD_SOCKET", request->socket},
        {"NPUD_DEFECT", request->defect},
        {"NPUD_PROFILE_RANGES", request->profile.takes_only_ranges ? ranges : NULL},
        {"NPUD_STRICT", request->strict ? "1" : NULL},
        {"NPUD_NO_RETRY", request->no_retry ? "1" : NULL},
        {"NPUD_TIMEOUT", request->timeout_ms ? seconds : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        if (variables[i][1] && setenv(variables[i][0], variables[i][1], true) != 0)
            return error_out_of_memory(error);
    }
    return pass_silences(&request->silenced) ? STATUS_OK : error_out_of_memory(error);
}

/* A launch would hold its device if the program outlived a killed npuctl. Returns on failure. */
static void become_program(const struct request *request, const sigset_t *mask, pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;
    /* With --json, standard output is for the one object. */
    if (request->json && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return;
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(request->profile.program[0], request->profile.program);
}

/* Returns 0 or an errno, which the child sends through a pipe that closes as it executes. */
static int start(const struct request *request, const sigset_t *mask, pid_t *out_pid)
{
    const pid_t parent = getpid();
    int ends[2], failure = 0;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    *out_pid = fork();
    if (*out_pid == 0) {
        become_program(request, mask, parent);
        failure = errno;
        (void)!write(ends[1], &failure, sizeof failure);
        _exit(EXIT_FAILURE);
    }
    failure = *out_pid < 0 ? errno : 0;
    close(ends[1]);
    if (read(ends[0], &failure, sizeof failure) > 0)
        waitpid(*out_pid, NULL, 0);
    close(ends[0]);
    return failure;
}

static void await_end(struct child *child, const sigset_t *watched, const struct spool *spool,
                      uint64_t enough)
{
    while (waitpid(child->pid, &child->status, WNOHANG) == 0) {
        siginfo_t info;
        int caught = enough ? sigtimedwait(watched, &info, &(struct timespec){0, POLL_NANOSECONDS})
                            : sigwaitinfo(watched, &info);

        if (caught > 0 && caught != SIGCHLD) {
            child->was_interrupted = true;
            if (info.si_code != SI_KERNEL) /* else the terminal has told the child too */
                kill(child->pid, caught);
        } else if (enough && !child->had_enough && spool_progress(spool).captured >= enough) {
            child->had_enough = true;
            kill(child->pid, SIGTERM);
        }
    }
}

/* What nohup or a shell has set to be ignored stays so. */
static sigset_t signals_to_watch(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, stops[i]);
    }
    return set;
}

enum status child_run(const struct request *request, const struct spool *spool, uint64_t enough,
                      struct error *error)
{
    const char *name = request->profile.program[0];
    sigset_t watched = signals_to_watch(), before;
    struct child child = {0};

    TRY(pass_options(request, error));
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before);
    int failure = start(request, &before, &child.pid);
    if (!failure)
        await_end(&child, &watched, spool, request->profile.kills ? enough : 0);
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (failure)
        return error_set(error, STATUS_BAD_INPUT, "cannot run %s: %s", name, strerror(failure));
    if (child.was_interrupted)
        return error_set(error, STATUS_CANCELLED, "interrupted");
    if (child.had_enough || child.status == 0)
        return STATUS_OK;
    if (WIFSIGNALED(child.status))
        return error_set(error, STATUS_BAD_INPUT, "%s was ended by a signal: %s", name,
                         strsignal(WTERMSIG(child.status)));
    return error_set(error, STATUS_BAD_INPUT, "%s exited with status %d", name,
                     WEXITSTATUS(child.status));
}
