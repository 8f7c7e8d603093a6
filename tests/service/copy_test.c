/* Through a relay that, like ssh, passes bytes and drops descriptors. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/cli/programs.h"
#include "tests/service/service.h"

#define RELAY "relay.sock"

static npu_client *client;
static npu_kernel *copy;

_Noreturn static void pass_bytes(int from, int to)
{
    char bytes[65536];

    for (ssize_t size;
         (size = read(from, bytes, sizeof bytes)) > 0 && write(to, bytes, size) == size;)
        continue;
    shutdown(to, SHUT_RDWR);
    _exit(0);
}

_Noreturn static void relay(int listener)
{
    struct sockaddr_un daemon_address = {AF_UNIX, SOCKET};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int near; (near = accept(listener, NULL, NULL)) >= 0;) {
        int far = socket(AF_UNIX, SOCK_STREAM, 0);

        if (connect(far, (struct sockaddr *)&daemon_address, sizeof daemon_address) != 0)
            break;
        if (fork() == 0)
            pass_bytes(near, far);
        if (fork() == 0)
            pass_bytes(far, near);
        close(near);
        close(far);
    }
    _exit(1);
}

static void set_up(void)
{
    struct sockaddr_un address = {AF_UNIX, RELAY};
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    service_start("");
    ck_assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, 8) == 0);
    if (fork() == 0)
        relay(listener);
    close(listener);
    setenv("NPUD_SOCKET", RELAY, 1);
    ASSERT_OK(npu_connect(NULL, &client));
    ck_assert_str_eq(value_of(client, "status", 0, "transport"), "copy");
    copy = compile(client, "copy");
}

static void tear_down(void)
{
    npu_kernel_free(copy);
    npu_disconnect(client);
}

START_TEST(large_tensors_go_both_ways)
{
    size_t count = (20 << 20) / sizeof(int32_t) + 3;
    int32_t *from = allocate(client, count * sizeof *from),
            *to = allocate(client, count * sizeof *to);

    for (size_t i = 0; i < count; i++)
        from[i] = i + 1;
    ASSERT_OK(run_copy(copy, &from[count - 1], &to[count - 2]));
    ASSERT_OK(run_copy(copy, &from[77777], &to[0]));
    ck_assert(to[count - 2] == (int32_t)count && to[0] == 77778 && to[1] == 0);
    from[77777] = 0;
    ASSERT_OK(run_copy(copy, &from[77777], &to[0]));
    ck_assert_int_eq(to[0], 0);
}

START_TEST(a_table_of_pointers_works)
{
    npu_kernel *follow = compile(client, "follow");
    int32_t **table = allocate(client, sizeof *table), *to = allocate(client, sizeof *to);

    *table = allocate(client, 4);
    **table = 7;
    ASSERT_OK(run_once(follow, (npu_arg[]){NPU_POINTER(table), NPU_POINTER(to)}, 2));
    ck_assert_int_eq(*to, 7);
    npu_kernel_free(follow);
}

START_TEST(queued_launches_and_the_host_keep_each_others_writes)
{
    npu_launch *chain[50];
    int32_t *cells = allocate(client, (COUNT_OF(chain) + 2) * sizeof *cells);

    cells[0] = 5;
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        ASSERT_OK(npu_launch_create(copy, &chain[i]));
        ASSERT_OK(npu_launch_submit(chain[i], one_program,
                                    (npu_arg[]){NPU_POINTER(&cells[i]), NPU_POINTER(&cells[i + 1])},
                                    2));
    }
    cells[COUNT_OF(chain) + 1] = 9;
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        ASSERT_OK(npu_launch_wait(chain[i], -1));
        npu_launch_free(chain[i]);
    }
    ck_assert(cells[COUNT_OF(chain)] == 5 && cells[COUNT_OF(chain) + 1] == 9);
}

START_TEST(memory_that_is_used_again_is_zero_on_both_sides)
{
    int32_t *old = allocate(client, 8), *result = allocate(client, 4);

    *result = old[0] = 4;
    ASSERT_OK(run_copy(copy, &old[0], &old[1]));
    ASSERT_OK(npu_free(client, old));
    int32_t *fresh = allocate(client, 8);
    ck_assert_ptr_eq(fresh, old);
    ASSERT_OK(run_copy(copy, &fresh[1], result));
    ck_assert_int_eq(*result, 0);
}

START_TEST(npuctl_works)
{
    npuctl_json(STATUS_OK, "run cases/ok/softmax/job.yaml --repeat 2");
    npuctl_json(STATUS_OK, "run cases/ok/welford/job.yaml");
}

START_TEST(a_stopping_daemon_keeps_results_until_they_are_fetched)
{
    int32_t *pair = allocate(client, 2 * sizeof *pair);
    npu_client *observer = connect_client();
    npu_launch *launch;

    pair[0] = 7;
    ASSERT_OK(npu_launch_create(copy, &launch));
    ASSERT_OK(npu_launch_submit(launch, one_program,
                                (npu_arg[]){NPU_POINTER(&pair[0]), NPU_POINTER(&pair[1])}, 2));
    WAIT_UNTIL(number_of(observer, "users", 0, "launches") == 1);
    npu_disconnect(observer);
    kill(service.pid, SIGTERM);
    usleep(1300000); /* longer than a client that is owed nothing is kept */
    ASSERT_OK(npu_launch_wait(launch, -1));
    ck_assert_int_eq(pair[1], 7);
    npu_launch_free(launch);
    ck_assert_int_eq(service_wait_for_exit(), 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("copy");
    TCase *tests = add_service_case(suite, "copy");

    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, large_tensors_go_both_ways);
    tcase_add_test(tests, a_table_of_pointers_works);
    tcase_add_test(tests, queued_launches_and_the_host_keep_each_others_writes);
    tcase_add_test(tests, memory_that_is_used_again_is_zero_on_both_sides);
    tcase_add_test(tests, npuctl_works);
    tcase_add_test(tests, a_stopping_daemon_keeps_results_until_they_are_fetched);
    return suite;
}
