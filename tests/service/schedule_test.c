/* The pool of devices, and who gets to run when. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/service/service.h"

#define MIXED_POOL                                      \
    "devices:\n"                                        \
    "  - {soc: Ascend910B3, count: 2, memory_mib: 8}\n" \
    "  - {soc: Ascend310B1}\n"

enum {
    ALICE = 61001,
    BOB = 61002,
};

static npu_status run_empty_on(npu_client *client, const char *soc, unsigned device)
{
    const char *ir = kernel_text("empty");
    npu_kernel *kernel;
    npu_launch *launch;

    ASSERT_OK(npu_compile(client, ir, strlen(ir), NULL, soc, NULL, &kernel));
    ASSERT_OK(npu_launch_create(kernel, &launch));
    npu_launch_set_device(launch, device);
    npu_status status = npu_launch_run(launch, one_program, NULL, 0);
    npu_launch_free(launch);
    npu_kernel_free(kernel);
    return status;
}

START_TEST(a_kernel_runs_only_on_a_device_of_its_chip)
{
    service_start(MIXED_POOL);
    npu_client *client = connect_client();

    ck_assert_uint_eq(npu_device_count(client), 3);
    ck_assert_str_eq(npu_device_soc(client, 2), "Ascend310B1");
    ck_assert_uint_eq(npu_device_memory(client, 1), 8 << 20);
    ASSERT_STATUS(run_empty_on(client, "Ascend310B1", 0), NPU_BAD_INPUT);
    ASSERT_CONTAINS(npu_error_message(), "device 0 is an Ascend910B3");
    ASSERT_STATUS(run_empty_on(client, "Ascend910B1", NPU_ANY_DEVICE), NPU_BAD_INPUT);
    ASSERT_OK(run_empty_on(client, "Ascend310B1", NPU_ANY_DEVICE));
    ck_assert_uint_eq(number_of(client, "devices", 2, "launches"), 1);
    npu_disconnect(client);
}

START_TEST(visible_devices_are_renumbered_and_give_the_default_chip)
{
    service_start(MIXED_POOL);
    npu_client *client = connect_to_device(2);

    ck_assert(npu_device_count(client) == 1 && npu_device_id(client, 0) == 2);
    ASSERT_OK(run_empty_on(client, NULL, 0));
    ASSERT_STATUS(run_empty_on(client, NULL, 1), NPU_BAD_INPUT);
    ASSERT_STATUS(run_empty_on(client, "Ascend910B3", NPU_ANY_DEVICE), NPU_BAD_INPUT);
    npu_disconnect(client);
}

static const char *const bad_lists[] = {"3", "0,0", "-1", "0;1", "npu0", "0,,1"};

START_TEST(a_bad_list_of_visible_devices_is_named)
{
    npu_client *client;

    service_start(MIXED_POOL);
    setenv("ASCEND_RT_VISIBLE_DEVICES", bad_lists[_i], 1);
    ASSERT_STATUS(npu_connect(SOCKET, &client), NPU_BAD_INPUT);
    ASSERT_CONTAINS(npu_error_message(), "ASCEND_RT_VISIBLE_DEVICES");
}

/* So two kernels never hold part of one chip's cores each, which on a board deadlocks barriers. */
START_TEST(a_device_runs_one_launch_at_a_time)
{
    service_start("");
    npu_client *client = connect_client();
    struct gate first = gate_submit(client, 0, 1), second = gate_submit(client, 0, 2);
    struct gate elsewhere = gate_submit(client, 1, 1);

    gate_wait_until_running(&first);
    gate_wait_until_running(&elsewhere);
    ck_assert_str_eq(value_of(client, "jobs", 1, "state"), "queued");
    ck_assert_int_eq(second.state[0], 0);
    ASSERT_OK(gate_finish(&first));
    gate_wait_until_running(&second);
    ASSERT_OK(gate_finish(&second));
    ASSERT_OK(gate_finish(&elsewhere));
    npu_disconnect(client);
}

START_TEST(a_launch_for_any_device_takes_the_first_to_be_free)
{
    service_start(MIXED_POOL);
    npu_client *client = connect_client();
    struct gate gates[] = {gate_submit(client, 0, 0), gate_submit(client, 1, 0),
                           gate_submit(client, NPU_ANY_DEVICE, 0)};

    ck_assert_str_eq(value_of(client, "jobs", 2, "state"), "queued");
    ASSERT_OK(gate_finish(&gates[_i]));
    gate_wait_until_running(&gates[2]);
    ck_assert_uint_eq(number_of(client, "jobs", 1, "device"), _i);
    ASSERT_OK(gate_finish(&gates[2]));
    ASSERT_OK(gate_finish(&gates[1 - _i]));
    npu_disconnect(client);
}

START_TEST(clients_share_a_devices_memory)
{
    service_start(MIXED_POOL);
    npu_client *first = connect_client(), *second = connect_client();
    void *memory;

    ASSERT_STATUS(npu_alloc(first, 0, 9 << 20, &memory), NPU_REFUSED);
    allocate(first, 6 << 20);
    assert_client_works(first);
    ASSERT_STATUS(npu_alloc(second, 0, 3 << 20, &memory), NPU_REFUSED);
    ASSERT_CONTAINS(npu_error_message(), "device 0 is out of memory");

    /* Within a region that it has, an allocation is not asked about until it is to be used. */
    assert_client_works(second);
    allocate(second, 3 << 20);
    ASSERT_STATUS(run_empty_on(second, NULL, 0), NPU_REFUSED);
    assert_client_works(first);
    npu_disconnect(first);
    WAIT_UNTIL(stat_of(second, "memory_bytes") == 16 << 20);
    assert_client_works(second);
    npu_disconnect(second);
}

START_TEST(a_client_that_leaves_loses_its_work_and_memory)
{
    service_start("");
    npu_client *observer = connect_client();
    pid_t child = fork();

    if (child == 0) {
        npu_client *client = connect_client();

        for (unsigned i = 0; i < 12; i++)
            gate_submit(client, i % 2, i % 3);
        raise(SIGKILL);
    }
    ck_assert_int_eq(wait_for_exit_code(child), 128 + SIGKILL);
    WAIT_UNTIL(stat_of(observer, "memory_bytes") == 0);
    ck_assert_uint_eq(stat_of(observer, "workers_busy"), 0);
    ck_assert_uint_eq(number_of(observer, "users", 0, "jobs"), 0);
    ck_assert_uint_eq(number_of(observer, "devices", 1, "memory_used_bytes"), 0);
    npu_disconnect(observer);
}

START_TEST(a_drained_device_finishes_its_work_and_takes_no_more)
{
    service_start(MIXED_POOL);
    npu_client *client = connect_client();
    struct gate running = gate_submit(client, 1, 0), queued = gate_submit(client, 1, 0);

    ASSERT_OK(npu_set_device_drained(client, 1, true));
    ck_assert_str_eq(value_of(client, "devices", 1, "state"), "draining");
    ASSERT_STATUS(run_empty_on(client, NULL, 1), NPU_REFUSED);
    ASSERT_OK(gate_finish(&running));
    ASSERT_OK(gate_finish(&queued));
    ASSERT_OK(run_empty_on(client, NULL, NPU_ANY_DEVICE));
    ck_assert_uint_eq(number_of(client, "devices", 1, "launches"), 2);
    ck_assert_str_eq(value_of(client, "devices", 1, "state"), "drained");
    ASSERT_OK(npu_set_device_drained(client, 1, false));
    ASSERT_OK(run_empty_on(client, NULL, 1));
    npu_disconnect(client);
}

START_TEST(a_queued_launch_for_any_device_avoids_one_that_is_drained)
{
    service_start(MIXED_POOL);
    npu_client *client = connect_client();
    struct gate gates[] = {gate_submit(client, 0, 0), gate_submit(client, 1, 0),
                           gate_submit(client, NPU_ANY_DEVICE, 0)};

    ASSERT_OK(npu_set_device_drained(client, 1, true));
    ASSERT_OK(gate_finish(&gates[1]));
    ck_assert_str_eq(value_of(client, "jobs", 1, "state"), "queued");
    ASSERT_OK(npu_set_device_drained(client, 1, false));
    ASSERT_OK(gate_finish(&gates[2]));
    ASSERT_OK(gate_finish(&gates[0]));
    npu_disconnect(client);
}

/* ---- Several users ---- */

START_TEST(the_user_who_has_had_least_time_goes_first)
{
    service_start("");
    npu_client *alice = connect_as(ALICE), *bob = connect_as(BOB);
    struct gate running = gate_submit(alice, 0, 1), waiting = gate_submit(alice, 0, 2);
    struct gate newcomer = gate_submit(bob, 0, 0);

    WAIT_UNTIL(number_of(bob, "jobs", 0, "age_ms") >
               2 * number_of(bob, "users", 1, "busy_ms") + 50);
    ASSERT_OK(gate_finish(&running));
    gate_wait_until_running(&newcomer);
    ck_assert_int_eq(waiting.state[0], 0);
    ASSERT_OK(gate_finish(&newcomer));
    ASSERT_OK(gate_finish(&waiting));
    npu_disconnect(alice);
    npu_disconnect(bob);
}

START_TEST(one_user_cannot_take_every_worker)
{
    service_start("workers: 3\nuser_workers: 2");
    npu_client *alice = connect_as(ALICE), *bob = connect_as(BOB);
    struct gate gates[4];

    for (unsigned i = 0; i < COUNT_OF(gates); i++)
        gates[i] = gate_submit(alice, i + 1, 0);
    assert_client_works(bob);
    ck_assert_uint_eq(number_of(bob, "users", 0, "running"), 2);
    for (size_t i = 0; i < COUNT_OF(gates); i++)
        ASSERT_OK(gate_finish(&gates[i]));
    npu_disconnect(alice);
    npu_disconnect(bob);
}

START_TEST(one_user_cannot_take_every_device)
{
    service_start("devices: [{soc: any, count: 3}]");
    npu_client *alice = connect_as(ALICE), *bob = connect_as(BOB);
    struct gate gates[3];

    for (unsigned i = 0; i < COUNT_OF(gates); i++)
        gates[i] = gate_submit(alice, NPU_ANY_DEVICE, i);
    ck_assert_str_eq(value_of(alice, "jobs", 2, "state"), "queued");
    ASSERT_OK(run_empty_on(bob, NULL, NPU_ANY_DEVICE));
    service_reload("devices: [{soc: any, count: 3}]\nuser_devices: 3");
    for (size_t i = COUNT_OF(gates); i-- > 0;)
        ASSERT_OK(gate_finish(&gates[i]));
    npu_disconnect(alice);
    npu_disconnect(bob);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("schedule");
    TCase *tests = add_service_case(suite, "schedule");

    tcase_add_test(tests, a_kernel_runs_only_on_a_device_of_its_chip);
    tcase_add_test(tests, visible_devices_are_renumbered_and_give_the_default_chip);
    tcase_add_loop_test(tests, a_bad_list_of_visible_devices_is_named, 0, COUNT_OF(bad_lists));
    tcase_add_test(tests, a_device_runs_one_launch_at_a_time);
    tcase_add_loop_test(tests, a_launch_for_any_device_takes_the_first_to_be_free, 0, 2);
    tcase_add_test(tests, clients_share_a_devices_memory);
    tcase_add_test(tests, a_client_that_leaves_loses_its_work_and_memory);
    tcase_add_test(tests, a_drained_device_finishes_its_work_and_takes_no_more);
    tcase_add_test(tests, a_queued_launch_for_any_device_avoids_one_that_is_drained);
    if (geteuid() == 0) { /* only root can connect as another user */
        tcase_add_test(tests, one_user_cannot_take_every_device);
        tcase_add_test(tests, the_user_who_has_had_least_time_goes_first);
        tcase_add_test(tests, one_user_cannot_take_every_worker);
    }
    return suite;
}
