#include "tests/service/service.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

const uint32_t one_program[3] = {1, 1, 1};

static pid_t daemon_pid;

void check_status(npu_status got, npu_status wanted, const char *file, int line)
{
    if (got != wanted)
        ck_abort_msg("%s:%d: got %s instead of %s: %s", file, line, npu_status_name(got),
                     npu_status_name(wanted), npu_error_message());
}

void pause_briefly(void)
{
    usleep(2000);
}

/* ---- The daemon ---- */

static void forget_users_settings(void)
{
    unsetenv("NPUD_THREADS");
}

static void stop_if_running(void)
{
    if (daemon_pid)
        daemon_stop();
}

TCase *add_service_case(Suite *suite, const char *name)
{
    TCase *test_case = add_test_case(suite, name);

    use_workspace(test_case);
    tcase_add_checked_fixture(test_case, forget_users_settings, stop_if_running);
    return test_case;
}

pid_t npud_spawn(const char *const *args)
{
    const char *argv[16] = {NPUD};
    int log = open(LOG, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

    for (size_t i = 0; args[i]; i++)
        argv[i + 1] = args[i];
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        execv(NPUD, (char **)argv);
        _exit(127);
    }
    close(log);
    ck_assert_int_gt(child, 0);
    return child;
}

int wait_for_exit_code(pid_t process)
{
    int status;

    ck_assert_int_eq(waitpid(process, &status, 0), process);
    if (process == daemon_pid)
        daemon_pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

pid_t daemon_start(const char *settings)
{
    write_text("npud.yaml", format("cache_dir: cache\n%s", settings));
    write_text(LOG, "");
    daemon_pid = npud_spawn((const char *[]){"--config", "npud.yaml", "--socket", SOCKET, NULL});
    WAIT_UNTIL(!is_running(daemon_pid) || strstr(read_text(LOG), "listening"));
    ASSERT_CONTAINS(read_text(LOG), "is listening on");
    return daemon_pid;
}

void daemon_stop(void)
{
    kill(daemon_pid, SIGTERM);
    int exit_code = wait_for_exit_code(daemon_pid);
    const char *log = read_text(LOG);

    ck_assert_msg(exit_code == 0 && !strstr(log, "Sanitizer") && !strstr(log, "runtime error"),
                  "npud exited with %d: %.3000s", exit_code, log);
}

void daemon_kill(void)
{
    kill(daemon_pid, SIGKILL);
    ck_assert_int_eq(wait_for_exit_code(daemon_pid), 128 + SIGKILL);
}

/* ---- Other processes ---- */

/* Reads a /proc/PID/stat, whose fields after the name are the state and the parent. */
static bool read_process(const char *path, char *out_state, pid_t *out_parent)
{
    FILE *file = fopen(path, "re");
    char line[512];

    if (!file)
        return false;
    char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    if (!name_end)
        return false;
    *out_state = name_end[2];
    *out_parent = strtol(name_end + 3, NULL, 10);
    return true;
}

size_t count_children(pid_t parent, pid_t *out_child)
{
    size_t count = 0;
    glob_t processes;

    ck_assert_int_eq(glob("/proc/[0-9]*/stat", 0, NULL, &processes), 0);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        pid_t its_parent;
        char state;

        if (!read_process(processes.gl_pathv[i], &state, &its_parent) || its_parent != parent)
            continue;
        count++;
        if (out_child)
            *out_child = strtol(processes.gl_pathv[i] + strlen("/proc/"), NULL, 10);
    }
    globfree(&processes);
    return count;
}

bool is_running(pid_t process)
{
    pid_t parent;
    char state;

    return read_process(format("/proc/%d/stat", process), &state, &parent) && state != 'Z';
}

size_t count_open_files(pid_t process)
{
    return count_paths(format("/proc/%d/fd/*", process), NULL);
}

size_t count_mapped_regions(pid_t process)
{
    const char *maps = read_text(format("/proc/%d/maps", process));
    size_t count = 0;

    for (; (maps = strstr(maps, "memfd:npu-memory")); maps++)
        count++;
    return count;
}

/* ---- Clients ---- */

npu_client *connect_client(void)
{
    npu_client *client;

    ASSERT_OK(npu_connect(SOCKET, &client));
    return client;
}

npu_client *connect_to_device(unsigned id)
{
    setenv("ASCEND_RT_VISIBLE_DEVICES", format("%u", id), 1);
    npu_client *client = connect_client();
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    return client;
}

uint64_t stat_of(npu_client *client, const char *name)
{
    npu_table *stats;

    ASSERT_OK(npu_table_fetch(client, "status", &stats));
    const char *digits = npu_table_value(stats, 0, name);
    ck_assert_msg(digits, "the daemon does not report %s", name);
    uint64_t number = strtoull(digits, NULL, 10);
    npu_table_free(stats);
    return number;
}

void *allocate(npu_client *client, size_t size)
{
    void *memory;

    ASSERT_OK(npu_alloc(client, 0, size, &memory));
    return memory;
}

const char *kernel_text(const char *name)
{
    return read_text(format("%s/tests/service/kernels/%s.ttir", SOURCE_DIR, name));
}

npu_kernel *compile(npu_client *client, const char *name)
{
    const char *ir = kernel_text(name), *ir_name = format("%s.ttir", name);
    npu_kernel *kernel;

    ASSERT_OK(npu_compile(client, ir, strlen(ir), ir_name, NULL, NULL, &kernel));
    return kernel;
}

npu_status run_once(npu_kernel *kernel, const npu_arg *args, size_t arg_count)
{
    npu_launch *launch;
    npu_status status = npu_launch_create(kernel, &launch);

    if (status == NPU_OK)
        status = npu_launch_run(launch, one_program, args, arg_count);
    npu_launch_free(launch);
    return status;
}

npu_status run_copy(npu_kernel *copy, const int32_t *from, int32_t *to)
{
    return run_once(copy, (npu_arg[]){NPU_POINTER(from), NPU_POINTER(to)}, 2);
}

void assert_client_works(npu_client *client)
{
    npu_kernel *copy = compile(client, "copy");
    int32_t *pair = allocate(client, 2 * sizeof *pair);

    pair[0] = 42;
    ASSERT_OK(run_copy(copy, &pair[0], &pair[1]));
    ck_assert_int_eq(pair[1], 42);
    ASSERT_OK(npu_free(client, pair));
    npu_kernel_free(copy);
}

static void *run_held(void *argument)
{
    struct held_launch *held = argument;

    held->status = run_once(held->kernel, (npu_arg[]){NPU_POINTER((void *)held->state)}, 1);
    snprintf(held->message, sizeof held->message, "%s", npu_error_message());
    return NULL;
}

void held_launch_begin(struct held_launch *held, npu_client *client)
{
    held->kernel = compile(client, "gate");
    held->state = allocate(client, 2 * sizeof *held->state);
    ck_assert_int_eq(pthread_create(&held->thread, NULL, run_held, held), 0);
}

void held_launch_wait_until_running(const struct held_launch *held)
{
    WAIT_UNTIL(held->state[0] > 0);
}

void held_launch_let_go(struct held_launch *held)
{
    held->state[1] = 1;
}

npu_status held_launch_join(struct held_launch *held)
{
    pthread_join(held->thread, NULL);
    npu_kernel_free(held->kernel);
    return held->status;
}
