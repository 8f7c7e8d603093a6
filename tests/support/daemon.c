#include "tests/support/daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void pause_briefly(void)
{
    usleep(2000);
}

static const char *path_of(const struct daemon *daemon, const char *name)
{
    return format("%s/%s", daemon->folder, name);
}

void daemon_spawn(struct daemon *daemon, const char *const *args)
{
    const char *argv[16] = {NPUD};
    int log = open(path_of(daemon, LOG), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

    for (size_t i = 0; args[i]; i++)
        argv[i + 1] = args[i];
    daemon->pid = fork();
    if (daemon->pid == 0) {
        int program = open(daemon->program ? daemon->program : NPUD,
                           O_RDONLY | O_CLOEXEC); /* while its folder is within reach */

        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        if (daemon->setting)
            putenv((char *)daemon->setting);
        if (chdir(daemon->folder) == 0 && daemon->prepare)
            daemon->prepare();
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        fexecve(program, (char **)argv, environ);
        _exit(127);
    }
    close(log);
    ck_assert_int_gt(daemon->pid, 0);
}

void daemon_start_in_folder(struct daemon *daemon)
{
    const char *log = path_of(daemon, LOG);

    write_text(path_of(daemon, SETTINGS), daemon->yaml ? daemon->yaml : "");
    write_text(log, "");
    daemon_spawn(daemon, (const char *[]){"--config", SETTINGS, "--socket", SOCKET, "--cache-dir",
                                          "cache", NULL});
    while (!strstr(read_text(log), "is listening on")) {
        ck_assert_msg(waitpid(daemon->pid, NULL, WNOHANG) == 0, "npud ended at once: %.2000s",
                      read_text(log));
        pause_briefly();
    }
}

int wait_for_exit_code(pid_t process)
{
    int status;

    if (waitpid(process, &status, 0) != process)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const char *daemon_end(struct daemon *daemon)
{
    kill(daemon->pid, SIGINT);
    int exit_code = wait_for_exit_code(daemon->pid);
    const char *log = read_text(path_of(daemon, LOG));

    daemon->pid = 0;
    if (exit_code == 0 && !strstr(log, "Sanitizer") && !strstr(log, "runtime error") &&
        !strstr(log, "sandbox forbids"))
        return NULL;
    return format("npud exited with %d: %s", exit_code, log);
}

void daemon_start(struct daemon *daemon)
{
    daemon->folder = make_folder();
    daemon_start_in_folder(daemon);
}

/* Check ignores a failed assertion in a test case's teardown, so this one exits. */
void daemon_stop(struct daemon *daemon)
{
    const char *complaint = daemon_end(daemon);

    if (complaint) {
        fputs(complaint, stderr);
        exit(EXIT_FAILURE);
    }
    remove_folder(daemon->folder);
}

void daemon_use(const struct daemon *daemon)
{
    setenv("NPUD_SOCKET", path_of(daemon, SOCKET), 1);
}
