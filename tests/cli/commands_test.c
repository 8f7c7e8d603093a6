/* npuctl's commands at work, against a real daemon. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/npuctl/tensor/npy.h"
#include "tests/cli/programs.h"
#include "wire/address.h"

#define ADD "cases/ok/vector_add/"

/* Stores its scalar through its pointer. */
static void write_store_kernel(const char *type)
{
    write_text("store.ttir", format("module {\n"
                                    "  tt.func public @store(%%out: !tt.ptr<%s>, %%value: %s) {\n"
                                    "    tt.store %%out, %%value : !tt.ptr<%s>\n"
                                    "    tt.return\n"
                                    "  }\n"
                                    "}\n",
                                    type, type, type));
}

static struct tensor read_tensor(const char *path, enum dtype dtype)
{
    struct tensor tensor;
    struct error error;

    ck_assert_msg(npy_read(path, dtype, &test_arena, &tensor, &error) == STATUS_OK, "%s",
                  error.message);
    return tensor;
}

static const char *cache_outcome(const char *arguments)
{
    return json_text(npuctl_json(STATUS_OK, arguments), "cache");
}

START_TEST(run_reports_the_kernel_and_each_launch)
{
    const struct yaml_node *report = npuctl_json(
        STATUS_OK, "run " ADD "job.yaml --repeat=3 --soc ascend910b4 --no-retry --timeout 600");

    ck_assert_str_eq(json_text(report, "kernel"), "vector_add");
    ck_assert_str_eq(json_text(report, "soc"), "Ascend910B4");
    ck_assert_str_eq(json_text(report, "core_type"), "aiv");
    ck_assert_str_eq(json_text(report, "source"), "null");
    ck_assert_str_eq(json_text(report, "memory.ub.available"), "196608");
    ck_assert_uint_eq(json_at(report, "attempts")->count, 1);
    ck_assert_str_eq(json_text(report, "attempts.0.status"), "ok");
    ck_assert_uint_eq(json_at(report, "launches")->count, 3);
    ck_assert(strtod(json_text(report, "launches.2.host_ms"), NULL) > 0);
}
END_TEST

START_TEST(plain_output_is_a_few_lines)
{
    struct result result = npuctl("run " ADD "job.yaml");

    ck_assert_int_eq(result.exit_code, 0);
    ASSERT_CONTAINS(result.out, "ok: vector_add ran, and gave the expected values\n");
    ASSERT_CONTAINS(result.out, "matched  out_ptr with " ADD "out_ptr.expected.npy\n");
    ck_assert_str_eq(result.err, "");

    result = npuctl("run cases/faults/assertion/job.yaml");
    ck_assert_int_eq(result.exit_code, 4);
    ASSERT_CONTAINS(result.err, "kernel.py:8: assert_failed: ");
}
END_TEST

static const char *const ways_to_give_arguments[] = {
    "x_ptr=" ADD "x_ptr.npy y_ptr=" ADD "y_ptr.npy 'out_ptr={zeros: [1000], save: got.npy}' n=1000",
    ADD "x_ptr.npy '{file: " ADD "y_ptr.npy}' '{zeros: 1_000, save: got.npy}' 1e3",
    "n=0x3e8 " ADD "x_ptr.npy " ADD "y_ptr.npy -- '{random: [1000], save: got.npy}'",
};

START_TEST(a_bare_kernel_takes_its_arguments_from_the_command_line)
{
    npuctl_json(STATUS_OK,
                format("run " ADD "kernel.ttir --grid 4,1 %s", ways_to_give_arguments[_i]));
    ck_assert(same_contents("got.npy", ADD "out_ptr.expected.npy"));
}
END_TEST

START_TEST(a_mismatch_is_counted_and_still_saved)
{
    const struct yaml_node *report =
        npuctl_json(STATUS_MISMATCH, "run " ADD "job.yaml n=999 --save-all saved");

    ASSERT_CONTAINS(json_text(report, "message"),
                    "out_ptr: 1 of 1000 elements differs; the worst is at [999]: got 0, want ");
    ck_assert(((float *)read_tensor("saved/out_ptr.npy", DTYPE_F32).data)[999] == 0);
    ck_assert(same_contents("saved/x_ptr.npy", ADD "x_ptr.npy"));
}
END_TEST

START_TEST(tensors_are_refilled_between_repeats)
{
    write_text("count.ttir", "tt.func public @count(%p: !tt.ptr<i32>) {\n"
                             "  %one = arith.constant 1 : i32\n"
                             "  %old = tt.load %p : !tt.ptr<i32>\n"
                             "  %new = arith.addi %old, %one : i32\n"
                             "  tt.store %p, %new : !tt.ptr<i32>\n"
                             "  tt.return\n"
                             "}\n");
    npuctl_json(STATUS_OK, "run count.ttir --grid 1 --repeat 3 '{zeros: [], save: one.npy}'");
    npuctl_json(STATUS_OK, "run count.ttir --grid 1 --repeat 3 '{file: one.npy, save: two.npy}'");
    ck_assert_int_eq(*(int32_t *)read_tensor("one.npy", DTYPE_I32).data, 1);
    ck_assert_int_eq(*(int32_t *)read_tensor("two.npy", DTYPE_I32).data, 2);
}
END_TEST

START_TEST(input_that_is_written_through_another_argument_is_refilled)
{
    write_text("count.ttir", "tt.func public @count(%in: !tt.ptr<i32>, %out: !tt.ptr<i32>) {\n"
                             "  %one = arith.constant 1 : i32\n"
                             "  %old = tt.load %in : !tt.ptr<i32>\n"
                             "  %new = arith.addi %old, %one : i32\n"
                             "  tt.store %out, %new : !tt.ptr<i32>\n"
                             "  tt.return\n"
                             "}\n");
    npuctl_json(STATUS_OK, "run count.ttir --grid 1 --repeat 3 '{zeros: [], save: one.npy}' "
                           "'{within: in}'");
    ck_assert_int_eq(*(int32_t *)read_tensor("one.npy", DTYPE_I32).data, 1);
}
END_TEST

START_TEST(random_tensors_depend_on_position_and_seed_alone)
{
    const char *run = "run " ADD "kernel.ttir --grid 1 '{random: 9}' '{random: 9}' n=0";

    npuctl_json(STATUS_OK, format("%s '{random: 9, seed: 1}' --save-all a", run));
    npuctl_json(STATUS_OK, format("%s '{zeros: 9}' --save-all b", run));
    ck_assert(same_contents("a/x_ptr.npy", "b/x_ptr.npy"));
    ck_assert(!same_contents("a/x_ptr.npy", "a/y_ptr.npy"));
    ck_assert(same_contents("a/y_ptr.npy", "a/out_ptr.npy"));
}
END_TEST

static const struct {
    enum dtype dtype;
    const char *text;
    uint64_t bits;
    const char *too_much;
} scalars[] = {
    {DTYPE_I1, "True", 1, "2"},
    {DTYPE_I8, "-128", 0x80, "-129"},
    {DTYPE_I32, "4294967295", 0xffffffff, "4294967296"},
    {DTYPE_I64, "-9007199254740993", 0xffdfffffffffffff, "-9223372036854775809"},
    {DTYPE_I64, "18446744073709551615", UINT64_MAX, "18446744073709551616"},
    {DTYPE_F16, "65504", 0x7bff, "65520"},
    {DTYPE_BF16, "-1.5", 0xbfc0, "1e39"},
    {DTYPE_F32, "-inf", 0xff800000, "-1e39"},
    {DTYPE_F32, "3.4028235e38", 0x7f7fffff, "3.5e38"},
    {DTYPE_F64, "1e-1", 0x3fb999999999999a, "1e400"},
};

START_TEST(scalars_arrive_exactly_or_are_refused)
{
    const char *run = "run store.ttir -O permissive=true --grid 1 '{zeros: 1, save: got.npy}'";
    enum dtype dtype = scalars[_i].dtype;

    write_store_kernel(dtype_name(dtype));
    npuctl_json(STATUS_OK, format("%s %s", run, scalars[_i].text));
    ck_assert_uint_eq(dtype_load(dtype, read_tensor("got.npy", dtype).data), scalars[_i].bits);

    const struct yaml_node *report =
        npuctl_json(STATUS_BAD_INPUT, format("%s %s", run, scalars[_i].too_much));
    ASSERT_CONTAINS(json_text(report, "message"), "command line: value: ");
}
END_TEST

START_TEST(prints_reach_standard_output_escaped)
{
    write_text("say.ttir", "tt.func public @say(%x: i32) {\n"
                           "  tt.print \" \\1B[2Jx: \" {hex = false, isSigned = array<i32: 1>}"
                           " : %x : i32\n"
                           "  tt.return\n"
                           "}\n");
    ASSERT_CONTAINS(npuctl("run say.ttir --grid 1 -42").out, "\\x1b[2Jx: -42\n");
    ASSERT_CONTAINS(json_text(npuctl_json(STATUS_OK, "run say.ttir --grid 1 -42"), "output"),
                    "\x1b[2Jx: -42\n");
}
END_TEST

START_TEST(a_stray_read_warns_unless_strict)
{
    const char *run = "run " ADD "job.yaml 'x_ptr={zeros: 999}' 'out_ptr={zeros: 1000}'";
    const struct yaml_node *report = npuctl_json(STATUS_OK, run);

    ck_assert_str_eq(json_text(report, "findings.0.rule"), "read-out-of-bounds");
    ck_assert_str_eq(json_text(report, "findings.0.source"), "kernel.py:9");
    ASSERT_CONTAINS(npuctl(run).err, "kernel.py:9: warning: ");
    npuctl_json(STATUS_BAD_ADDRESS, format("%s --strict", run));
}
END_TEST

START_TEST(a_timeout_stops_an_endless_kernel)
{
    write_text("spin.ttir", "tt.func public @spin(%p: !tt.ptr<i64>) {\n"
                            "  %one = arith.constant 1 : i64\n"
                            "  cf.br ^again(%one : i64)\n"
                            "^again(%count: i64):\n"
                            "  %last = tt.load %p {isVolatile = true} : !tt.ptr<i64>\n"
                            "  %done = arith.cmpi eq, %count, %last : i64\n"
                            "  %next = arith.addi %count, %one : i64\n"
                            "  cf.cond_br %done, ^end, ^again(%next : i64)\n"
                            "^end:\n"
                            "  tt.return\n"
                            "}\n");
    npuctl_json(STATUS_HANG,
                "run spin.ttir --grid 1 '{zeros: 1}' -O loop_budget=600 --timeout 0.1");
    npuctl_json(STATUS_OK, "run " ADD "job.yaml");
}
END_TEST

START_TEST(paths_start_from_the_job_file)
{
    ck_assert_int_eq(mkdir("算子 a", 0700), 0);
    copy_file(ADD "kernel.ttir", "算子 a/加.ttir");
    copy_file(ADD "x_ptr.npy", "算子 a/x #1.npy");
    write_text("算子 a/job", "version: 1\n"
                             "kernel: 加.ttir\n"
                             "grid: 4\n"
                             "options:\n"
                             "args: ['x #1.npy', &empty {zeros: [1000]},\n"
                             "       {<<: *empty, save: sum.npy}, '1000']\n");
    npuctl_json(STATUS_OK, "run '算子 a/job'");
    ck_assert(same_contents("算子 a/sum.npy", ADD "x_ptr.npy"));
}
END_TEST

START_TEST(a_fault_leaves_an_earlier_output_alone)
{
    write_text("got.npy", "good");
    npuctl_json(STATUS_BAD_ADDRESS, "run " ADD "job.yaml 'out_ptr={zeros: 9, save: got.npy}'");
    ck_assert_str_eq(read_bytes("got.npy", NULL), "good");
}
END_TEST

START_TEST(check_compiles_and_runs_nothing)
{
    const struct yaml_node *report =
        npuctl_json(STATUS_OK, "check cases/faults/assertion/job.yaml");

    ck_assert_uint_eq(json_at(report, "launches")->count, 0);
    ck_assert_str_eq(json_text(npuctl_json(STATUS_OK, "check cases/ok/matmul/job.yaml"), "kernel"),
                     "matmul");
    ASSERT_CONTAINS(npuctl("check " ADD "kernel.ttir").out,
                    "vector_add(x_ptr: *f32, y_ptr: *f32, out_ptr: *f32, n: i32)\n");
}
END_TEST

START_TEST(check_holds_a_grid_to_the_boards_limit)
{
    npuctl_json(STATUS_OK, "check " ADD "job.yaml --grid 255,257");
    ASSERT_CONTAINS(
        json_text(npuctl_json(STATUS_CORE_DIM, "check " ADD "job.yaml --grid 256,256"), "message"),
        "coreDim=65536");
    npuctl_json(STATUS_OK, "check " ADD "job.yaml --grid 256,256 -O all_blocks_parallel=true");
}
END_TEST

START_TEST(only_an_unchanged_compile_hits_the_cache)
{
    struct daemon daemon = {0};

    daemon_start(&daemon);
    daemon_use(&daemon);
    ck_assert_str_eq(cache_outcome("run " ADD "job.yaml"), "miss");
    ck_assert_str_eq(cache_outcome("run " ADD "job.yaml"), "hit");
    ck_assert_str_eq(cache_outcome("run " ADD "job.yaml -O multibuffer=false"), "miss");
    ck_assert_str_eq(cache_outcome("check " ADD "kernel.ttir -Omultibuffer=false"), "hit");
    ck_assert_str_eq(cache_outcome("run " ADD "job.yaml --soc Ascend910B4"), "miss");

    /* An option in a job file is the same option, and -O replaces it. */
    write_text("job.yaml",
               "{kernel: store.ttir, grid: 1, options: {multibuffer: false, unit_flag: null},"
               " args: [{zeros: 1}, 1]}");
    write_store_kernel("i32");
    ck_assert_str_eq(cache_outcome("run job.yaml"), "miss");
    ck_assert_str_eq(cache_outcome("check store.ttir -O multibuffer=false"), "hit");
    ck_assert_str_eq(cache_outcome("run job.yaml -O multibuffer=true"), "miss");
    write_store_kernel("i64");
    ck_assert_str_eq(cache_outcome("run job.yaml"), "miss");

    const struct yaml_node *status = npuctl_json(STATUS_OK, "status");
    ck_assert_str_eq(json_text(status, "daemon.cache_hits"), "3");
    /* Each check also compiled for the two other toolchains. */
    ck_assert_str_eq(json_text(status, "daemon.cache_misses"), "10");
    ck_assert_str_eq(json_text(status, "daemon.launches"), "7");
    daemon_stop(&daemon);
}
END_TEST

START_TEST(commands_work_without_a_running_daemon)
{
    /* Where the system runs a daemon, stay away from it. */
    const char *choice =
        access(SYSTEM_SOCKET_PATH, F_OK) == 0 || errno != ENOENT ? "--private" : "";

    unsetenv("NPUD_SOCKET");
    ck_assert_str_eq(cache_outcome(format("run " ADD "job.yaml %s", choice)), "miss");
    ck_assert_str_eq(cache_outcome(format("run " ADD "job.yaml %s", choice)), "hit");
    ck_assert_int_eq(access("cache/npud", F_OK), 0);
    ck_assert_str_eq(json_text(npuctl_json(STATUS_OK, format("status %s", choice)), "daemon.mode"),
                     "private");
}
END_TEST

START_TEST(a_named_socket_that_does_not_answer_is_an_error)
{
    ASSERT_CONTAINS(json_text(npuctl_json(STATUS_UNAVAILABLE, "status"), "message"), "no-daemon");
    ASSERT_CONTAINS(
        json_text(npuctl_json(STATUS_UNAVAILABLE, "run " ADD "job.yaml --socket gone"), "message"),
        "gone");
    npuctl_json(STATUS_OK, "check " ADD "job.yaml --private");
}
END_TEST

START_TEST(help_and_version_need_no_daemon)
{
    ASSERT_CONTAINS(npuctl("--help").out, "  npuctl check add.ttir");
    ASSERT_CONTAINS(npuctl("run -h").out, "--repeat N");
    ck_assert_ptr_null(strstr(npuctl("help check").out, "--repeat N"));
    ck_assert_str_eq(npuctl("--version").out, "npuctl " PACKAGE_VERSION "\n");
    ASSERT_CONTAINS(json_text(npuctl_json(STATUS_OK, "--help"), "output"), "Usage: ");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("commands");
    TCase *served = add_test_case(suite, "served");
    TCase *alone = add_test_case(suite, "alone");

    use_daemon(served);
    tcase_add_test(served, run_reports_the_kernel_and_each_launch);
    tcase_add_test(served, plain_output_is_a_few_lines);
    tcase_add_loop_test(served, a_bare_kernel_takes_its_arguments_from_the_command_line, 0,
                        COUNT_OF(ways_to_give_arguments));
    tcase_add_test(served, a_mismatch_is_counted_and_still_saved);
    tcase_add_test(served, tensors_are_refilled_between_repeats);
    tcase_add_test(served, input_that_is_written_through_another_argument_is_refilled);
    tcase_add_test(served, random_tensors_depend_on_position_and_seed_alone);
    tcase_add_loop_test(served, scalars_arrive_exactly_or_are_refused, 0, COUNT_OF(scalars));
    tcase_add_test(served, prints_reach_standard_output_escaped);
    tcase_add_test(served, a_stray_read_warns_unless_strict);
    tcase_add_test(served, a_timeout_stops_an_endless_kernel);
    tcase_add_test(served, paths_start_from_the_job_file);
    tcase_add_test(served, a_fault_leaves_an_earlier_output_alone);
    tcase_add_test(served, check_compiles_and_runs_nothing);
    tcase_add_test(served, check_holds_a_grid_to_the_boards_limit);

    use_workspace(alone);
    tcase_add_test(alone, only_an_unchanged_compile_hits_the_cache);
    tcase_add_test(alone, commands_work_without_a_running_daemon);
    tcase_add_test(alone, a_named_socket_that_does_not_answer_is_an_error);
    tcase_add_test(alone, help_and_version_need_no_daemon);
    return suite;
}
