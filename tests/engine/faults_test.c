/* Mistakes that a board catches only by luck: addresses, races and undefined lanes. */
#include "tests/engine/harness.h"
#include "tests/engine/snippets.h"

static struct rig rig;

static void release_rig(void)
{
    rig_release(&rig);
}

/* clang-format off */
#define TELL "tt.print \"\" {hex = false} : %seen : i32 "
#define WRITE_DATA "tt.store %data, %one : !tt.ptr<i32> "
#define READ_DATA "%got = tt.load %data : !tt.ptr<i32> tt.print \"\" {hex = false} : %got : i32 "
#define HAND_OVER(release, acquire) \
    NUMBERS IF(is_first, WRITE_DATA ATOMIC(add, release, one)) "\n" IF(is_last, WHILE_ZERO(acquire) READ_DATA)

/* %at is four pointers into %data, of which %live is the first two. */
#define FOUR(offsets) NUMBERS "%r = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32> " \
    "%twos = arith.constant dense<2> : tensor<4xi32> %live = arith.cmpi slt, %r, %twos : tensor<4xi32> " \
    offsets "%b = tt.splat %data : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>> " \
    "%at = tt.addptr %b, %o : tensor<4x!tt.ptr<i32>>, tensor<4xi32> "
#define STRIDED(stride) "%s = arith.constant dense<" #stride "> : tensor<4xi32> %o = arith.muli %r, %s : tensor<4xi32>\n"
#define MASKED_LOAD FOUR(STRIDED(1)) "%x = tt.load %at, %live : tensor<4x!tt.ptr<i32>> "
#define STORE_FOUR(operands) "tt.store %at, " operands " : tensor<4x!tt.ptr<i32>> "

#define BLOCK_AT_COLUMN_BEFORE(checks) NUMBERS "%four = arith.constant 4 : i64 %unit = arith.constant 1 : i64 " \
    "%before = arith.subi %me, %one : i32 " \
    "%block = tt.make_tensor_ptr %data, [%four, %four], [%four, %unit], [%one, %before] {order = array<i32: 1, 0>} : <tensor<2x2xi32>>\n" \
    "%x = tt.load %block {boundaryCheck = array<i32: " #checks ">, padding = 1 : i32} : !tt.ptr<tensor<2x2xi32>> " \
    "tt.print \"\" {hex = false} : %x : tensor<2x2xi32>"

#define LOOP(lower, variable, access) NUMBERS "%lower = arith.constant " #lower " : i32 %top = arith.constant 4 : i32 " \
    "%size = arith.constant 16 : i64 %unit = arith.constant 1 : i64 %ones = arith.constant dense<1> : tensor<1xi32> " \
    "scf.for %i = %lower to %top step %one : i32 { " variable "%k = arith.addi %v, %top : i32\n" access "}"
#define BY_BLOCK "%q = tt.make_tensor_ptr %data, [%size], [%unit], [%k] {order = array<i32: 0>} : <tensor<1xi32>> " \
    "tt.store %q, %ones : !tt.ptr<tensor<1xi32>> "
#define BY_POINTER "%q = tt.addptr %data, %k : !tt.ptr<i32>, i32 tt.store %q, %one : !tt.ptr<i32> "
#define UP "%v = arith.addi %i, %zero : i32 "
#define DOWN "%d = arith.subi %top, %i : i32 %v = arith.addi %d, %lower : i32 "

static const struct {
    const char *body;
    uint32_t programs;
    bool strict;
    enum status status;
    const char *rule;    /* of the one finding */
    const char *message; /* of that or of the fault, which is on line 3 */
} cases[] = {
    {FOUR(STRIDED(8)) STORE_FOUR("%r"), 1, false, STATUS_BAD_ADDRESS, NULL,
     "writes 4 bytes at byte offset 64 of data, which has 64 bytes [507035 vector core exception, "
     "errorStr: The DDR address of the MTE instruction is out of range.]"},
    {NUMBERS MIX_WORK "%q = tt.addptr %p, %one : !tt.ptr<i32>, i32\ntt.store %q, %one : !tt.ptr<i32>", 1, false, STATUS_BAD_ADDRESS, NULL, "[507015 aicore exception"},
    {NUMBERS "\ntt.store %host, %one : !tt.ptr<i32>", 1, false, STATUS_BAD_ADDRESS, NULL,
     "byte offset 0 of host, which is not on this device"},
    /* Only the last lane is on, and its offset is 3 * 2^30. */
    {FOUR(STRIDED(1073741824)) "%end = arith.cmpi sgt, %r, %twos : tensor<4xi32> " STORE_FOUR("%r, %end"), 1, false,
     STATUS_BAD_ADDRESS, NULL, "offset -4294967296 of data, which has 64 bytes; an i32 offset wrapped round at line 2"},
    {FOUR(STRIDED(-268435456)) STORE_FOUR("%r"), 1, false, STATUS_BAD_ADDRESS, NULL, "has 64 bytes [507035"},
    {BLOCK_AT_COLUMN_BEFORE(0), 1, false, STATUS_BAD_ADDRESS, NULL,
     "starts at -1 on axis 1, which is not in its boundary_check; that is byte offset 12 of data"},
    {BLOCK_AT_COLUMN_BEFORE(1), 1, true, STATUS_OK, NULL, NULL},
    {LOOP(-3, UP, BY_BLOCK), 1, false, STATUS_OK, "negative-loop-index", "goes down to -3"},
    {LOOP(-3, DOWN, BY_BLOCK), 1, false, STATUS_OK, "negative-loop-index", "goes down to -2"},
    {LOOP(-3, UP, BY_POINTER), 1, false, STATUS_OK, NULL, NULL},
    {LOOP(-1, DOWN, BY_BLOCK), 1, false, STATUS_OK, NULL, NULL},

    {NUMBERS "\n" STORE(me), 2, false, STATUS_DATA_RACE, NULL,
     "program (1, 0, 0) writes p[0], and program (0, 0, 0) writes another value there at test.ttir:3"},
    {NUMBERS STORE(one), 9, true, STATUS_OK, NULL, NULL},
    {NUMBERS STORE(me) STORE(one), 9, true, STATUS_OK, NULL, NULL},
    {NUMBERS STORE(one) LOAD TELL, 9, true, STATUS_OK, NULL, NULL},
    {NUMBERS STORE(me) "\n" LOAD TELL STORE(one), 2, false, STATUS_DATA_RACE, NULL, "program (0, 0, 0) reads p[0]"},
    /* Each program would store the same, whichever value it read. */
    {NUMBERS LOAD "%top = arith.maxsi %seen, %one : i32 " STORE(top), 9, true, STATUS_OK, NULL, NULL},
    {NUMBERS LOAD "%is_unset = arith.cmpi eq, %seen, %zero : i32 " IF(is_unset, STORE(one)), 9, true, STATUS_OK, NULL, NULL},
    /* With the older value the last program would store nothing. */
    {NUMBERS IF(is_first, STORE(one)) "\n" LOAD "%is_set = arith.cmpi eq, %seen, %one : i32 " IF(is_last, IF(is_set, WRITE_DATA)), 2, false, STATUS_DATA_RACE, NULL, "reads p[0]"},
    /* In this order they all store the same, but not in others. */
    {NUMBERS "%mine = arith.subi %all, %me : i32\n" LOAD "%top = arith.maxsi %seen, %mine : i32 " STORE(top), 3, false, STATUS_DATA_RACE, NULL, "reads p[0]"},
    {NUMBERS IF(is_first, STORE(zero)) "\n" ATOMIC(add, relaxed, one), 2, false, STATUS_DATA_RACE, NULL, "updates p[0], and program (0, 0, 0) writes it at test.ttir:2"},
    /* These two have the same core. */
    {NUMBERS "\n" IF(is_first, LOAD TELL) "\n" IF(is_last, STORE(me)), 5, false, STATUS_DATA_RACE, NULL,
     "program (0, 0, 0) reads p[0], and program (4, 0, 0) writes it at test.ttir:4"},
    {NUMBERS "%bytes = tt.bitcast %p : !tt.ptr<i32> -> !tt.ptr<i8> %b = arith.trunci %me : i32 to i8 " IF(is_first, STORE(me))
     "\n%q = tt.addptr %bytes, %me : !tt.ptr<i8>, i32 tt.store %q, %b : !tt.ptr<i8>", 2, true, STATUS_DATA_RACE, NULL, "writes p[1]"},
    {NUMBERS ATOMIC(add, relaxed, one), 9, true, STATUS_OK, NULL, NULL},
    {NUMBERS IF(is_first, ATOMIC(add, acq_rel, one)) "\n" IF(is_last, LOAD TELL), 2, true, STATUS_DATA_RACE, NULL, "updates it"},
    {HAND_OVER(release, POLL), 9, true, STATUS_OK, NULL, NULL},
    {HAND_OVER(relaxed, POLL), 9, true, STATUS_DATA_RACE, NULL, "nothing orders the two"},
    {HAND_OVER(relaxed, ATOMIC(add, relaxed, zero)), 2, true, STATUS_OK, NULL, NULL}, /* by the ordered lock */
    {NUMBERS IF(is_last, WRITE_DATA) BARRIER(ALL_VECTOR) READ_DATA, 4, true, STATUS_OK, NULL, NULL},
    {NUMBERS MIX_WORK BARRIER(ALL), 1, true, STATUS_OK, NULL, NULL},
    {NUMBERS "\n" MIX_WORK SUB_BLOCK "%half = arith.trunci %sub : i64 to i32 " STORE(half), 1, true, STATUS_DATA_RACE, NULL, "and vector core 0 of program (0, 0, 0) writes another"},

    {MASKED_LOAD STORE_FOUR("%x"), 1, true, STATUS_BAD_ADDRESS, NULL, "masks off a lane"},
    {MASKED_LOAD STORE_FOUR("%x"), 1, false, STATUS_OK, "undefined-lane", "reaches a store at test.ttir:3"},
    {MASKED_LOAD STORE_FOUR("%x, %live"), 1, true, STATUS_OK, NULL, NULL},
    {MASKED_LOAD "%y = arith.select %live, %x, %r : tensor<4xi1>, tensor<4xi32> " STORE_FOUR("%y"), 1, true, STATUS_OK, NULL, NULL},
    {MASKED_LOAD "%sum = \"tt.reduce\"(%x) <{axis = 0 : i32}> ({ ^bb0(%l: i32, %m: i32): %n = arith.addi %l, %m : i32 "
     "tt.reduce.return %n : i32 }) : (tensor<4xi32>) -> i32 " STORE(sum), 1, false, STATUS_OK, "undefined-lane", "give the load an `other`"},
};
/* clang-format on */

START_TEST(fault_is_reported_on_every_run)
{
    float tile[256] = {0};
    int32_t data[16] = {0}, word = 0;

    rig_compile_body(
        &rig, "%tile: !tt.ptr<f32>, %data: !tt.ptr<i32>, %p: !tt.ptr<i32>, %host: !tt.ptr<i32>",
        cases[_i].body);
    rig_tensor(&rig, tile, sizeof tile);
    rig_tensor(&rig, data, sizeof data);
    rig_tensor(&rig, &word, sizeof word);
    rig_scalar(&rig, 0x7000);
    rig.launch.cores = 4;
    rig.launch.strict = cases[_i].strict;

    enum status status = rig_try_run(&rig, cases[_i].programs);
    ck_assert_msg(status == cases[_i].status, "%s: %s", status_name(status), rig.error.message);
    ck_assert_uint_eq(rig.report.finding_count, cases[_i].rule != NULL);
    if (cases[_i].rule)
        ck_assert_str_eq(rule_name(rig.report.findings[0].rule), cases[_i].rule);
    if (!cases[_i].message)
        return;
    ASSERT_CONTAINS(status ? rig.error.message : rig.report.findings[0].message, cases[_i].message);
    ck_assert_str_eq(status ? rig.error.source : rig.report.findings[0].source, "test.ttir:3");
}
END_TEST

/* One thread gives the reader the newer value. With the older one it would really hang. */
START_TEST(trial_of_a_read_that_would_loop_for_long_ends_as_a_race)
{
    int32_t data[16] = {0}, word = 0;

    rig.settings.threads = 1;
    /* clang-format off */
    rig_compile_body(&rig, "%data: !tt.ptr<i32>, %p: !tt.ptr<i32>",
        NUMBERS IF(is_first, STORE(one)) LOAD "%many = arith.constant 2000000000 : i32 %left = arith.subi %one, %seen : i32 "
        "%trips = arith.muli %left, %many : i32 scf.for %i = %zero to %trips step %one : i32 { " WRITE_DATA "}");
    /* clang-format on */
    rig_tensor(&rig, data, sizeof data);
    rig_tensor(&rig, &word, sizeof word);
    rig.launch.cores = 4;
    ck_assert_int_eq(rig_try_run(&rig, 2), STATUS_DATA_RACE);
    ASSERT_CONTAINS(rig.error.message, "reads p[0]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults");
    TCase *tests = add_test_case(suite, "faults");

    tcase_add_checked_fixture(tests, NULL, release_rig);
    tcase_add_loop_test(tests, fault_is_reported_on_every_run, 0, COUNT_OF(cases));
    tcase_add_test(tests, trial_of_a_read_that_would_loop_for_long_ends_as_a_race);
    return suite;
}
