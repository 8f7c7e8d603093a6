/* Kernels, arguments and device memory, as an application sees them. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/service/service.h"

static pid_t daemon_pid;
static npu_client *client;

static void set_up(void)
{
    daemon_pid = service_start("sandbox: false"); /* so that a worker's mappings can be read */
    client = connect_client();
}

static void disconnect(void)
{
    npu_disconnect(client);
}

START_TEST(a_kernel_describes_itself_and_its_chip)
{
    const char *ir = kernel_text("scalars");
    npu_kernel *kernel;

    ASSERT_OK(npu_compile(client, ir, strlen(ir), NULL, "ascend310b1", NULL, &kernel));
    ck_assert_str_eq(npu_kernel_name(kernel), "scalars");
    ck_assert_str_eq(npu_kernel_soc(kernel), "Ascend310B1");
    ck_assert_str_eq(npu_kernel_core_type(kernel), "aiv");
    ck_assert_uint_eq(npu_kernel_capacity(kernel, NPU_UB), 256 << 10);
    ck_assert_uint_eq(npu_kernel_capacity(kernel, NPU_L1), 1024 << 10);
    ck_assert_uint_eq(npu_kernel_capacity(kernel, NPU_L0C), 128 << 10);
    ck_assert_uint_eq(npu_kernel_param_count(kernel), 6);
    ck_assert_str_eq(npu_kernel_param_name(kernel, 4), "real_ptr");
    ck_assert_str_eq(npu_kernel_param_type(kernel, 4), "f32");
    ck_assert(npu_kernel_param_is_pointer(kernel, 4) && !npu_kernel_param_is_pointer(kernel, 5));
    ck_assert(npu_kernel_param_may_be_written(kernel, 4) &&
              !npu_kernel_param_may_be_written(kernel, 5));
    ck_assert_ptr_null(npu_kernel_param_name(kernel, 6));
    npu_kernel_free(kernel);
}

START_TEST(a_chip_is_described_without_a_kernel)
{
    npu_chip *chip;

    ASSERT_STATUS(npu_chip_fetch(client, "H100", &chip), NPU_BAD_INPUT);
    ck_assert_ptr_null(chip);
    ASSERT_OK(npu_chip_fetch(client, "ascend910b1", &chip));
    ck_assert_str_eq(npu_chip_name(chip), "Ascend910B1");
    ck_assert_uint_eq(npu_chip_cube_cores(chip), 24);
    ck_assert_uint_eq(npu_chip_vector_cores(chip), 48);
    ck_assert_uint_eq(npu_chip_l2_bytes(chip), 192 << 20);
    ck_assert_uint_eq(npu_chip_capacity(chip, NPU_UB), 192 << 10);
    npu_chip_free(chip);
}

static bool has_started(void *state)
{
    return *(_Atomic int64_t *)state > 0;
}

START_TEST(stop_check_cancels_launch_and_keeps_connection)
{
    npu_kernel *gate = compile(client, "gate");
    _Atomic int64_t *state = allocate(client, 2 * sizeof *state);
    npu_arg args[] = {NPU_POINTER((void *)state)};
    npu_launch *launch;

    ASSERT_OK(npu_launch_create(gate, &launch));
    npu_launch_set_stop_check(launch, has_started, (void *)state);
    ASSERT_STATUS(npu_launch_run(launch, one_program, args, 1), NPU_CANCELLED);
    ck_assert(!npu_launch_has_report(launch));

    int64_t turns = state[0];
    assert_client_works(client);
    ck_assert_int_eq(state[0], turns);
    npu_launch_free(launch);
    npu_kernel_free(gate);
}

START_TEST(a_failed_compile_says_why)
{
    const char *ir = kernel_text("empty"), *misspelt[] = {"multibufer=1", NULL};
    npu_kernel *kernel;

    ASSERT_STATUS(npu_compile(client, "\n)", 2, "my.ttir", NULL, NULL, &kernel), NPU_COMPILE_ERROR);
    ASSERT_CONTAINS(npu_error_message(), "my.ttir:2:1");
    ck_assert_ptr_null(kernel);
    ASSERT_STATUS(npu_compile(client, NULL, 0, NULL, NULL, NULL, &kernel), NPU_COMPILE_ERROR);
    ASSERT_STATUS(npu_compile(client, ir, strlen(ir), NULL, "H100", NULL, &kernel), NPU_BAD_INPUT);
    ASSERT_STATUS(npu_compile(client, ir, strlen(ir), NULL, NULL, misspelt, &kernel),
                  NPU_BAD_INPUT);
    ASSERT_CONTAINS(npu_error_message(), "multibuffer");
    assert_client_works(client);
}

START_TEST(oversized_ir_is_refused_and_the_connection_lives)
{
    size_t size = 65 << 20;
    char *ir = calloc(size, 1);
    npu_kernel *kernel;

    ASSERT_STATUS(npu_compile(client, ir, 49 << 20, NULL, NULL, NULL, &kernel), NPU_REFUSED);
    ASSERT_STATUS(npu_compile(client, ir, size, NULL, NULL, NULL, &kernel), NPU_REFUSED);
    ASSERT_CONTAINS(npu_error_message(), "limit");
    assert_client_works(client);
    free(ir);
}

struct scalars {
    int64_t wide;
    float real;
    int8_t small;
};

/* Runs the kernel "scalars", with one argument replaced. */
static npu_status run_scalars(struct scalars *out, size_t index, npu_arg replacement, size_t count)
{
    npu_kernel *kernel = compile(client, "scalars");
    npu_arg args[7] = {NPU_POINTER(&out->small), NPU_INT(-128),           NPU_POINTER(&out->wide),
                       NPU_INT(INT64_MIN),       NPU_POINTER(&out->real), NPU_FLOAT(0.1)};

    args[index] = replacement;
    npu_status status = run_once(kernel, args, count);
    npu_kernel_free(kernel);
    return status;
}

START_TEST(scalars_take_their_parameters_types)
{
    struct scalars *out = allocate(client, sizeof *out);

    ASSERT_OK(run_scalars(out, 1, (npu_arg)NPU_INT(255), 6));
    ck_assert(out->small == -1 && out->wide == INT64_MIN && out->real == 0.1F);
    ASSERT_OK(run_scalars(out, 3, (npu_arg)NPU_UINT(UINT64_MAX), 6));
    ck_assert(out->small == -128 && out->wide == -1);
    ASSERT_OK(run_scalars(out, 5, (npu_arg)NPU_INT(-3), 6));
    ck_assert(out->real == -3.0F);
}

static const struct {
    size_t index;
    npu_arg arg;
    size_t count;
    const char *complaint;
} misfits[] = {
    {1, NPU_INT(256), 6, "parameter small takes i8, which cannot hold 256"},
    {1, NPU_INT(-129), 6, "parameter small takes i8, which cannot hold -129"},
    {1, NPU_UINT(UINT64_MAX), 6, "cannot hold 18446744073709551615"},
    {3, NPU_FLOAT(1), 6, "parameter wide takes i64, but its argument is a float"},
    {4, NPU_INT(0), 6, "parameter real_ptr takes a pointer to f32, but its argument is an integer"},
    {5, NPU_POINTER(NULL), 6, "parameter real takes f32, but its argument is a pointer"},
    {5, {0}, 6, "of no known kind"},
    {6, NPU_INT(0), 4, "scalars takes 6 arguments, but got 4: there is none for real_ptr"},
    {6, NPU_INT(0), 7, "but got 7: its last parameter is real"},
};

START_TEST(a_wrong_argument_names_its_parameter)
{
    struct scalars *out = allocate(client, sizeof *out);

    ASSERT_STATUS(run_scalars(out, misfits[_i].index, misfits[_i].arg, misfits[_i].count),
                  NPU_BAD_INPUT);
    ASSERT_CONTAINS(npu_error_message(), misfits[_i].complaint);
}

START_TEST(output_arrives_even_from_a_failed_launch)
{
    npu_kernel *kernel = compile(client, "announce");
    npu_launch *launch;

    ASSERT_OK(npu_launch_create(kernel, &launch));
    ASSERT_OK(npu_launch_run(launch, one_program, (npu_arg[]){NPU_INT(1234)}, 1));
    ASSERT_CONTAINS(npu_launch_output(launch), "1234");

    ASSERT_STATUS(npu_launch_run(launch, one_program, (npu_arg[]){NPU_INT(-56)}, 1),
                  NPU_ASSERT_FAILED);
    ASSERT_CONTAINS(npu_error_message(), "n must be positive");
    ck_assert_str_eq(npu_error_source(), "announce.py:3");
    ASSERT_CONTAINS(npu_launch_output(launch), "-56");
    ck_assert_ptr_null(strstr(npu_launch_output(launch), "1234"));
    npu_launch_free(launch);
    npu_kernel_free(kernel);
}

START_TEST(a_read_past_the_end_is_a_finding_unless_strict)
{
    npu_kernel *copy = compile(client, "copy");
    int32_t *from = allocate(client, sizeof *from), *to = allocate(client, sizeof *to);
    npu_arg args[] = {NPU_POINTER(from + 1), NPU_POINTER(to)};
    npu_launch *launch;

    ASSERT_OK(npu_launch_create(copy, &launch));
    ASSERT_OK(npu_launch_run(launch, one_program, args, 2));
    ck_assert_uint_eq(npu_launch_finding_count(launch), 1);
    ck_assert_str_eq(npu_launch_finding_rule(launch, 0), "read-out-of-bounds");
    ck_assert_str_eq(npu_launch_finding_source(launch, 0), "copy.ttir:4");
    ck_assert_str_ne(npu_launch_finding_message(launch, 0), "");
    ck_assert_ptr_null(npu_launch_finding_rule(launch, 1));

    npu_launch_set_strict(launch, true);
    ASSERT_STATUS(npu_launch_run(launch, one_program, args, 2), NPU_BAD_ADDRESS);
    npu_launch_free(launch);
    npu_kernel_free(copy);
}

START_TEST(as_many_programs_are_resident_as_the_chip_has_vector_cores)
{
    npu_kernel *meet = compile(client, "meet");
    npu_arg enough = NPU_POINTER(allocate(client, 4)), too_many = NPU_POINTER(allocate(client, 4));
    npu_launch *launch;

    ASSERT_OK(npu_launch_create(meet, &launch));
    ASSERT_OK(npu_launch_run(launch, (uint32_t[]){40, 1, 1}, &enough, 1));
    npu_launch_set_timeout(launch, 200);
    ASSERT_STATUS(npu_launch_run(launch, (uint32_t[]){41, 1, 1}, &too_many, 1), NPU_HANG);
    npu_launch_free(launch);
    npu_kernel_free(meet);
}

START_TEST(a_device_address_is_the_clients_own)
{
    npu_kernel *follow = compile(client, "follow");
    int32_t **table = allocate(client, sizeof *table), *to = allocate(client, sizeof *to);

    *table = allocate(client, 200 << 20);
    **table = 7;
    ASSERT_OK(run_once(follow, (npu_arg[]){NPU_POINTER(table), NPU_POINTER(to)}, 2));
    ck_assert_int_eq(*to, 7);
    npu_kernel_free(follow);
}

START_TEST(a_kernel_sees_only_its_clients_live_memory)
{
    npu_client *other = connect_client();
    npu_kernel *copy = compile(client, "copy"), *others_copy = compile(other, "copy");
    int32_t *mine = allocate(client, 4), *freed = allocate(client, 4), *theirs = allocate(other, 4);
    int32_t on_host = 0;

    *mine = 1;
    ASSERT_OK(run_copy(others_copy, theirs, theirs));
    ASSERT_OK(run_copy(copy, mine, freed));
    ASSERT_OK(npu_free(client, freed));
    ASSERT_STATUS(run_copy(copy, mine, freed), NPU_BAD_ADDRESS);
    ASSERT_STATUS(run_copy(copy, mine, theirs), NPU_BAD_ADDRESS);
    ASSERT_STATUS(run_copy(copy, mine, &on_host), NPU_BAD_ADDRESS);
    ck_assert(*theirs == 0 && on_host == 0);
    npu_kernel_free(copy);
    npu_kernel_free(others_copy);
    npu_disconnect(other);
}

START_TEST(a_kernel_is_held_to_what_is_left_of_a_shrunk_allocation)
{
    enum {
        CELLS = 1 << 20
    };
    npu_kernel *copy = compile(client, "copy");
    int32_t *cells = allocate(client, CELLS * sizeof *cells);

    memset(cells, 1, CELLS * sizeof *cells);
    cells[0] = 5;
    ASSERT_OK(run_copy(copy, cells, cells + CELLS - 1));
    ASSERT_STATUS(npu_shrink(client, cells, CELLS * sizeof *cells + 1), NPU_BAD_INPUT);
    ASSERT_STATUS(npu_shrink(client, cells + 1, 0), NPU_BAD_INPUT);
    ASSERT_OK(npu_shrink(client, cells, 100 * sizeof *cells));
    ASSERT_OK(npu_shrink(client, cells, 3 * sizeof *cells));
    ASSERT_OK(run_copy(copy, cells, cells + 2));
    ck_assert_int_eq(cells[2], 5);
    ASSERT_STATUS(run_copy(copy, cells, cells + 3), NPU_BAD_ADDRESS);

    ASSERT_OK(npu_free(client, cells));
    cells = allocate(client, CELLS * sizeof *cells);
    ck_assert(cells[0] == 0 && memcmp(cells, cells + 1, (CELLS - 1) * sizeof *cells) == 0);
    npu_kernel_free(copy);
}

START_TEST(a_kernel_sees_only_its_device)
{
    npu_kernel *copy = compile(client, "copy");
    npu_launch *launch;
    void *memory;

    ASSERT_OK(npu_alloc(client, 7, 4, &memory));
    npu_arg args[] = {NPU_POINTER(memory), NPU_POINTER(memory)};
    ASSERT_OK(npu_launch_create(copy, &launch));
    ASSERT_STATUS(npu_launch_run(launch, one_program, args, 2), NPU_BAD_ADDRESS);
    npu_launch_set_device(launch, 7);
    ASSERT_OK(npu_launch_run(launch, one_program, args, 2));
    npu_launch_set_device(launch, 8);
    ASSERT_STATUS(npu_launch_run(launch, one_program, args, 2), NPU_BAD_INPUT);
    npu_launch_free(launch);
    npu_kernel_free(copy);
}

START_TEST(a_client_may_have_the_stated_number_of_allocations)
{
    enum {
        COUNT = 500000
    };
    npu_kernel *copy = compile(client, "copy");
    int32_t **cells = calloc(COUNT, sizeof *cells);
    void *one_more;

    for (size_t i = 0; i < COUNT; i++)
        cells[i] = allocate(client, 4);
    ASSERT_STATUS(npu_alloc(client, 0, 4, &one_more), NPU_REFUSED);
    *cells[0] = 5;
    ASSERT_OK(run_copy(copy, cells[0], cells[COUNT - 1]));

    for (size_t i = 0; i < COUNT; i += 100)
        ASSERT_OK(npu_free(client, cells[i]));
    ASSERT_OK(run_copy(copy, cells[COUNT - 1], cells[1001]));
    ck_assert_int_eq(*cells[1001], 5);
    ASSERT_STATUS(run_copy(copy, cells[1001], cells[1000]), NPU_BAD_ADDRESS);
    npu_kernel_free(copy);
    free(cells);
}

START_TEST(regions_stay_mapped_until_freed_or_left)
{
    pid_t worker;

    assert_client_works(client);
    void *large = allocate(client, 1 << 30);
    assert_client_works(client);
    ck_assert_uint_eq(count_children(daemon_pid, &worker), 1);
    ck_assert_uint_eq(count_mapped_regions(daemon_pid), 0);
    ck_assert_uint_eq(count_mapped_regions(worker), 2);

    ASSERT_OK(npu_free(client, large));
    assert_client_works(client);
    ck_assert_uint_eq(count_mapped_regions(worker), 1);

    npu_disconnect(client);
    client = NULL;
    WAIT_UNTIL(count_mapped_regions(worker) == 0);
}

START_TEST(memory_comes_and_goes_during_a_launch)
{

    struct gate held = gate_submit(client, 0, 0);
    gate_wait_until_running(&held);
    ASSERT_OK(npu_free(client, allocate(client, 100)));
    ASSERT_OK(gate_finish(&held));
}

static bool child_is_refused(npu_kernel *copy, int32_t *cell)
{
    void *memory;
    bool is_refused = run_copy(copy, cell, cell) == NPU_UNAVAILABLE &&
                      strstr(npu_error_message(), "forked") &&
                      npu_alloc(client, 0, 1, &memory) == NPU_UNAVAILABLE &&
                      npu_free(client, cell) == NPU_UNAVAILABLE;

    npu_kernel_free(copy);
    npu_disconnect(client);
    return is_refused && npu_connect(SOCKET, &client) == NPU_OK;
}

START_TEST(a_forked_child_cannot_disturb_its_parent)
{
    npu_kernel *copy = compile(client, "copy");
    int32_t *pair = allocate(client, 2 * sizeof *pair);

    pair[0] = 9;
    pid_t child = fork();
    if (child == 0)
        _exit(child_is_refused(copy, pair) ? 0 : 1);
    ck_assert_int_eq(wait_for_exit_code(child), 0);
    ASSERT_OK(run_copy(copy, &pair[0], &pair[1]));
    ck_assert_int_eq(pair[1], 9);
    npu_kernel_free(copy);
}

START_TEST(status_counts_compiles_and_launches)
{
    npu_kernel *copy = compile(client, "copy");
    npu_table *stats;

    assert_client_works(client);
    ASSERT_STATUS(run_copy(copy, NULL, NULL), NPU_BAD_ADDRESS);
    ck_assert_uint_eq(stat_of(client, "pid"), daemon_pid);
    ck_assert_uint_eq(stat_of(client, "launches"), 2);
    ck_assert_uint_eq(stat_of(client, "launches_failed"), 1);
    ck_assert_uint_eq(stat_of(client, "cache_hits"), 1);
    ck_assert_uint_eq(stat_of(client, "cache_misses"), 1);
    ck_assert_uint_eq(stat_of(client, "cache_entries"), 1);

    ASSERT_OK(npu_table_fetch(client, "status", &stats));
    ck_assert_str_eq(npu_table_column_name(stats, 0), "version");
    ck_assert_str_eq(npu_table_value(stats, 0, "version"), npu_version());
    ck_assert(!npu_table_column_is_number(stats, 0) && npu_table_column_is_number(stats, 1));
    ck_assert_str_eq(npu_table_value(stats, 0, "mode"), "shared");
    ck_assert_ptr_null(npu_table_column_name(stats, npu_table_column_count(stats)));
    npu_table_free(stats);
    npu_kernel_free(copy);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("launch");
    TCase *tests = add_service_case(suite, "launch");

    tcase_add_checked_fixture(tests, set_up, disconnect);
    tcase_add_test(tests, a_kernel_describes_itself_and_its_chip);
    tcase_add_test(tests, a_chip_is_described_without_a_kernel);
    tcase_add_test(tests, stop_check_cancels_launch_and_keeps_connection);
    tcase_add_test(tests, a_failed_compile_says_why);
    tcase_add_test(tests, oversized_ir_is_refused_and_the_connection_lives);
    tcase_add_test(tests, scalars_take_their_parameters_types);
    tcase_add_loop_test(tests, a_wrong_argument_names_its_parameter, 0, COUNT_OF(misfits));
    tcase_add_test(tests, output_arrives_even_from_a_failed_launch);
    tcase_add_test(tests, a_read_past_the_end_is_a_finding_unless_strict);
    tcase_add_test(tests, as_many_programs_are_resident_as_the_chip_has_vector_cores);
    tcase_add_test(tests, a_device_address_is_the_clients_own);
    tcase_add_test(tests, a_kernel_sees_only_its_clients_live_memory);
    tcase_add_test(tests, a_kernel_is_held_to_what_is_left_of_a_shrunk_allocation);
    tcase_add_test(tests, a_kernel_sees_only_its_device);
    tcase_add_test(tests, a_client_may_have_the_stated_number_of_allocations);
    tcase_add_test(tests, regions_stay_mapped_until_freed_or_left);
    tcase_add_test(tests, memory_comes_and_goes_during_a_launch);
    tcase_add_test(tests, a_forked_child_cannot_disturb_its_parent);
    tcase_add_test(tests, status_counts_compiles_and_launches);
    return suite;
}
