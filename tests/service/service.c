#include "tests/service/service.h"

#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const uint32_t one_program[3] = {1, 1, 1};

struct daemon service = {.folder = "."};

void check_status(npu_status got, npu_status wanted, const char *file, int line)
{
    if (got != wanted)
        ck_abort_msg("%s:%d: got %s instead of %s: %s", file, line, npu_status_name(got),
                     npu_status_name(wanted), npu_error_message());
}

/* ---- The daemon ---- */

static void forget_users_settings(void)
{
    unsetenv("NPUD_THREADS");
}

static void stop_if_running(void)
{
    if (service.pid)
        service_stop();
}

TCase *add_service_case(Suite *suite, const char *name)
{
    TCase *test_case = add_test_case(suite, name);

    use_workspace(test_case);
    tcase_add_checked_fixture(test_case, forget_users_settings, stop_if_running);
    return test_case;
}

pid_t service_start(const char *settings)
{
    service.yaml = settings;
    daemon_start_in_folder(&service);
    return service.pid;
}

int service_wait_for_exit(void)
{
    int exit_code = wait_for_exit_code(service.pid);

    service.pid = 0;
    return exit_code;
}

void service_reload(const char *settings)
{
    size_t start = strlen(read_text(LOG));

    write_text(SETTINGS, settings);
    kill(service.pid, SIGHUP);
    WAIT_UNTIL(strstr(read_text(LOG) + start, " settings\n"));
}

void service_stop(void)
{
    const char *complaint = daemon_end(&service);

    ck_assert_msg(!complaint, "%.3000s", complaint);
}

void service_kill(void)
{
    kill(service.pid, SIGKILL);
    ck_assert_int_eq(service_wait_for_exit(), 128 + SIGKILL);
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

npu_status try_connect_as(uid_t uid, const gid_t *groups, npu_client **out_client)
{
    size_t count = 0;

    while (groups[count])
        count++;
    ck_assert(chmod(".", 0711) == 0 && setgroups(count, groups) == 0 && setegid(groups[0]) == 0 &&
              seteuid(uid) == 0);
    npu_status status = npu_connect(SOCKET, out_client);
    ck_assert(seteuid(0) == 0 && setegid(0) == 0 && setgroups(0, NULL) == 0);
    return status;
}

npu_client *connect_as(uid_t uid)
{
    npu_client *client;

    ASSERT_OK(try_connect_as(uid, (gid_t[]){uid, 0}, &client));
    return client;
}

const char *value_of(npu_client *client, const char *table, size_t row, const char *column)
{
    npu_table *values;

    ASSERT_OK(npu_table_fetch(client, table, &values));
    const char *value = npu_table_value(values, row, column),
               *copy = format("%s", value ? value : "");
    npu_table_free(values);
    return copy;
}

uint64_t number_of(npu_client *client, const char *table, size_t row, const char *column)
{
    const char *digits = value_of(client, table, row, column);

    ck_assert_msg(digits[0], "row %zu of %s has no %s", row, table, column);
    return strtoull(digits, NULL, 10);
}

size_t count_rows(npu_client *client, const char *table)
{
    npu_table *values;

    ASSERT_OK(npu_table_fetch(client, table, &values));
    size_t count = npu_table_row_count(values);
    npu_table_free(values);
    return count;
}

uint64_t stat_of(npu_client *client, const char *name)
{
    return number_of(client, "status", 0, name);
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

npu_status finish(npu_launch *launch)
{
    npu_status status = npu_launch_wait(launch, -1);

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

struct gate gate_submit(npu_client *client, unsigned device, unsigned stream)
{
    struct gate gate = {.kernel = compile(client, "gate")};

    ASSERT_OK(npu_alloc(client, device, 2 * sizeof *gate.state, (void **)&gate.state));
    ASSERT_OK(npu_launch_create(gate.kernel, &gate.launch));
    npu_launch_set_device(gate.launch, device);
    npu_launch_set_stream(gate.launch, stream);
    ASSERT_OK(npu_launch_submit(gate.launch, one_program,
                                (npu_arg[]){NPU_POINTER((void *)gate.state)}, 1));
    return gate;
}

void gate_wait_until_running(const struct gate *gate)
{
    WAIT_UNTIL(gate->state[0] > 0);
}

npu_status gate_finish(struct gate *gate)
{
    gate->state[1] = 1;
    npu_status status = finish(gate->launch);

    npu_kernel_free(gate->kernel);
    return status;
}
