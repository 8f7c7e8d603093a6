/* Hits and misses, through a real daemon. */
#include <sys/stat.h>
#include <unistd.h>

#include "server/worker/worker.h"
#include "tests/service/service.h"

enum {
    NOBODY = 65534
};

static bool is_hit(npu_client *client, const char *ir, const char *ir_name, const char *soc,
                   const char *option)
{
    npu_kernel *kernel;

    ASSERT_OK(
        npu_compile(client, ir, strlen(ir), ir_name, soc, (const char *[]){option, NULL}, &kernel));
    bool hit = npu_kernel_cache_hit(kernel);
    npu_kernel_free(kernel);
    return hit;
}

/* Starts a daemon, compiles and runs one kernel, and stops the daemon. */
static bool is_hit_in_new_daemon(const char *settings)
{
    daemon_start(settings);
    npu_client *client = connect_client();
    bool hit = is_hit(client, kernel_text("copy"), NULL, NULL, NULL);

    assert_client_works(client);
    npu_disconnect(client);
    daemon_stop();
    return hit;
}

START_TEST(only_what_matters_is_in_the_key)
{
    const char *ir = kernel_text("copy");

    daemon_start("");
    npu_client *client = connect_client(), *other = connect_client();
    ck_assert(!is_hit(client, ir, NULL, NULL, NULL));
    ck_assert(is_hit(other, ir, "renamed.ttir", "ASCEND910B3", "num_stages=1"));
    ck_assert(!is_hit(client, ir, NULL, "Ascend910B4", NULL));
    ck_assert(!is_hit(client, ir, NULL, NULL, "multibuffer=false"));
    ck_assert(is_hit(client, ir, NULL, NULL, "multibuffer=False"));
    ck_assert(!is_hit(client, kernel_text("follow"), NULL, NULL, NULL));
    npu_disconnect(client);
    npu_disconnect(other);
}

START_TEST(a_hit_reports_faults_under_its_own_name)
{
    const char *ir = kernel_text("copy");
    npu_kernel *kernel;

    daemon_start("");
    npu_client *client = connect_client();
    assert_client_works(client);
    ASSERT_OK(npu_compile(client, ir, strlen(ir), "renamed.ttir", NULL, NULL, &kernel));
    ASSERT_STATUS(run_copy(kernel, allocate(client, 4), NULL), NPU_BAD_ADDRESS);
    ck_assert_str_eq(npu_error_source(), "renamed.ttir:5");
    npu_kernel_free(kernel);
    npu_disconnect(client);
}

START_TEST(entries_survive_a_restart_and_bad_ones_are_replaced)
{
    const char *entry;

    ck_assert(!is_hit_in_new_daemon(""));
    ck_assert(is_hit_in_new_daemon(""));
    ck_assert_uint_eq(count_paths("cache/*/*", &entry), 1);
    ck_assert_int_eq(truncate(entry, 60), 0);
    ck_assert(!is_hit_in_new_daemon(""));
    ck_assert(is_hit_in_new_daemon(""));
}

START_TEST(a_cache_that_cannot_be_written_fails_no_compile)
{
    write_text("cache", "a file is in the way");
    ck_assert(!is_hit_in_new_daemon(""));
    ASSERT_CONTAINS(read_text(LOG), "cannot write to the cache");
}

START_TEST(the_disk_level_can_be_turned_off)
{
    ck_assert(!is_hit_in_new_daemon("cache_disk_mib: 0"));
    ck_assert(!exists("cache"));
}

/* A kernel whose name, and so whose summary, takes a little over 100 KiB. */
static const char *bulky_kernel(int number)
{
    return format("module { tt.func public @k%0102400d() { tt.return } }", number);
}

START_TEST(a_handle_outlives_eviction)
{
    daemon_start("cache_memory_mib: 1\ncache_disk_mib: 0");
    npu_client *client = connect_client();
    npu_kernel *copy = compile(client, "copy");
    int32_t *pair = allocate(client, 2 * sizeof *pair);

    ck_assert(!is_hit(client, kernel_text("empty"), NULL, NULL, NULL));
    for (int number = 0; number < 12; number++) {
        ck_assert(!is_hit(client, bulky_kernel(number), NULL, NULL, NULL));
        ck_assert(is_hit(client, kernel_text("empty"), NULL, NULL, NULL));
    }
    ck_assert_uint_le(stat_of(client, "cache_bytes"), 1 << 20);

    pair[0] = 3;
    ASSERT_OK(run_copy(copy, &pair[0], &pair[1]));
    ck_assert_int_eq(pair[1], 3);
    ck_assert(!is_hit(client, kernel_text("copy"), NULL, NULL, NULL));
    npu_kernel_free(copy);
    npu_disconnect(client);
}

START_TEST(more_kernels_than_a_worker_keeps_loaded_stay_distinct)
{
    npu_kernel *kernels[WORKER_SLOTS + 3];

    daemon_start("cache_disk_mib: 0");
    npu_client *client = connect_client();
    int32_t *cell = allocate(client, sizeof *cell);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        const char *ir = format("module { tt.func public @put(%%to: !tt.ptr<i32>) {\n"
                                "%%value = arith.constant %zu : i32\n"
                                "tt.store %%to, %%value : !tt.ptr<i32>\n"
                                "tt.return } }",
                                i);

        ASSERT_OK(npu_compile(client, ir, strlen(ir), NULL, NULL, NULL, &kernels[i]));
    }
    for (size_t turn = 0; turn < 3 * COUNT_OF(kernels); turn++) {
        size_t i = turn % 3 ? turn * 7 % COUNT_OF(kernels) : turn / 3;

        ASSERT_OK(run_once(kernels[i], (npu_arg[]){NPU_POINTER(cell)}, 1));
        ck_assert_int_eq(*cell, i);
    }
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        npu_kernel_free(kernels[i]);
    npu_disconnect(client);
}

START_TEST(users_share_neither_entries_nor_workers)
{
    pid_t daemon_pid = daemon_start("workers: 1"), first_worker, next_worker;
    npu_client *client = connect_client(), *stranger;

    ck_assert(chmod(".", 0711) == 0 && seteuid(NOBODY) == 0);
    npu_status status = npu_connect(SOCKET, &stranger);
    ck_assert_int_eq(seteuid(0), 0);
    ASSERT_OK(status);

    assert_client_works(client);
    ck_assert_uint_eq(count_children(daemon_pid, &first_worker), 1);
    ck_assert(!is_hit(stranger, kernel_text("copy"), NULL, NULL, NULL));
    assert_client_works(stranger);
    WAIT_UNTIL(count_children(daemon_pid, &next_worker) == 1);
    ck_assert_int_ne(next_worker, first_worker);
    assert_client_works(client);
    ck_assert_uint_eq(stat_of(client, "worker_deaths"), 0);
    npu_disconnect(client);
    npu_disconnect(stranger);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *tests = add_service_case(suite, "cache");

    tcase_add_test(tests, only_what_matters_is_in_the_key);
    tcase_add_test(tests, a_hit_reports_faults_under_its_own_name);
    tcase_add_test(tests, entries_survive_a_restart_and_bad_ones_are_replaced);
    tcase_add_test(tests, a_cache_that_cannot_be_written_fails_no_compile);
    tcase_add_test(tests, the_disk_level_can_be_turned_off);
    tcase_add_test(tests, a_handle_outlives_eviction);
    tcase_add_test(tests, more_kernels_than_a_worker_keeps_loaded_stay_distinct);
    if (geteuid() == 0) /* only root can connect as another user */
        tcase_add_test(tests, users_share_neither_entries_nor_workers);
    return suite;
}
