#include "soc/soc.h"

#include <inttypes.h>

#include "tests/support/workspace.h"

static struct soc_catalog catalog;
static struct error error;

static void load(void)
{
    ck_assert_int_eq(soc_catalog_add_builtin(&catalog, &error), STATUS_OK);
}

static void release(void)
{
    soc_catalog_release(&catalog);
}

static const struct {
    const char *given, *description;
} chips[] = {
    {DEFAULT_SOC, "Ascend910B3 cube=20 vector=40 ub=196608 l1=524288 l0c=131072"},
    {"ASCEND910B2c", "Ascend910B2C cube=24 vector=48 ub=196608 l1=524288 l0c=131072"},
    {"Ascend910B4-1", "Ascend910B4_1 cube=20 vector=40 ub=196608 l1=524288 l0c=131072"},
    {"Ascend910_9391", "Ascend910_9391 cube=24 vector=48 ub=196608 l1=524288 l0c=131072"},
    {"ascend310b4", "Ascend310B4 cube=1 vector=1 ub=262144 l1=1048576 l0c=131072"},
    {"Ascend950DT_95a2", "Ascend950DT_95A2 cube=36 vector=72 ub=253952 l1=524288 l0c=262144"},
};

START_TEST(finds_a_chip_however_it_is_spelt)
{
    struct buffer text = {0};
    const struct soc *soc;

    ck_assert_int_eq(soc_find(&catalog, chips[_i].given, &soc, &error), STATUS_OK);
    buffer_printf(&text, "%s cube=%u vector=%u ub=%" PRIu64 " l1=%" PRIu64 " l0c=%" PRIu64,
                  soc->name, soc->cube_cores, soc->vector_cores, soc->ub_bytes, soc->l1_bytes,
                  soc->l0c_bytes);
    ck_assert_str_eq(buffer_text(&text), chips[_i].description);
    buffer_release(&text);
}

START_TEST(has_every_chip_of_the_four_families)
{
    size_t count = 0;

    for (const struct soc *soc = catalog.first; soc; soc = soc->next)
        count++;
    ck_assert_uint_eq(count, 6 + 7 + 4 + 47);
}

START_TEST(suggests_the_nearest_name)
{
    const struct soc *soc;

    ck_assert_int_eq(soc_find(&catalog, "Acsend910B1", &soc, &error), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "did you mean 'Ascend910B1'");
    ck_assert_int_eq(soc_find(&catalog, "910b4", &soc, &error), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "did you mean 'Ascend910B4'");
    ck_assert_int_eq(soc_find(&catalog, "Ascend910B", &soc, &error), STATUS_BAD_INPUT);
    ck_assert_int_eq(soc_find(&catalog, "H100", &soc, &error), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "unknown SoC 'H100'");
}

#define MEMORIES "architecture: dav-c220\nub_kib: 1\nl1_kib: 1\nl0c_kib: 1\n"

static const struct {
    const char *yaml, *complaint;
} bad_families[] = {
    {MEMORIES "socs: [{cube_cores: 1, vector_cores: 1, names: [ascend910b3]}]", "already"},
    {MEMORIES "socs: [{cube_cores: 0, vector_cores: 1, names: [New]}]", "cube_cores"},
    {MEMORIES "socs: New", "a list"},
    {"ub_kib: 1\nsocs: []", "l1_kib"},
};

START_TEST(refuses_a_bad_family)
{
    ck_assert_int_eq(soc_catalog_add_family(&catalog, "new.yaml", bad_families[_i].yaml, &error),
                     STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "new.yaml:");
    ASSERT_CONTAINS(error.message, bad_families[_i].complaint);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("soc");
    TCase *tests = add_test_case(suite, "soc");

    tcase_add_checked_fixture(tests, load, release);
    tcase_add_loop_test(tests, finds_a_chip_however_it_is_spelt, 0, COUNT_OF(chips));
    tcase_add_test(tests, has_every_chip_of_the_four_families);
    tcase_add_test(tests, suggests_the_nearest_name);
    tcase_add_loop_test(tests, refuses_a_bad_family, 0, COUNT_OF(bad_families));
    return suite;
}
