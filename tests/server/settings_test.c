#include "server/settings.h"

#include <stdlib.h>

#include "tests/support/workspace.h"

static struct settings settings;
static struct soc_catalog socs;
static struct error error;

static void release(void)
{
    settings_release(&settings);
}

static enum status load(const char *path)
{
    release();
    return settings_load(&settings, &(struct settings_source){.path = path, .socs = &socs}, &error);
}

START_TEST(the_sample_file_shows_the_defaults)
{
    struct settings sample;
    size_t numbers_at = offsetof(struct settings, cache_memory_mib);

    ck_assert_int_eq(load(SOURCE_DIR "/conf/npud.yaml"), STATUS_OK);
    sample = settings;
    settings.arena = (struct arena){0};
    ck_assert_int_eq(load(NULL), STATUS_OK);
    ck_assert_str_eq(sample.socket, settings.socket);
    ck_assert_mem_eq((char *)&sample + numbers_at, (char *)&settings + numbers_at,
                     sizeof sample - numbers_at);
    settings_release(&sample);
}

START_TEST(a_file_changes_only_what_it_names)
{
    write_text("npud.yaml", "workers: 3\ncache_dir: /var/cache/npud\n");
    ck_assert_int_eq(load("npud.yaml"), STATUS_OK);
    ck_assert_int_eq(settings.workers, 3);
    ck_assert_str_eq(settings.cache_dir, "/var/cache/npud");
    ck_assert_int_eq(settings.launch_timeout_seconds, 600);

    write_text("npud.yaml", "# nothing\n");
    ck_assert_int_eq(load("npud.yaml"), STATUS_OK);
}

START_TEST(the_cache_is_in_the_users_cache_folder)
{
    setenv("HOME", "/home/ada", 1);
    setenv("XDG_CACHE_HOME", "/fast", 1);
    ck_assert_int_eq(load(NULL), STATUS_OK);
    ck_assert_str_eq(settings.cache_dir, "/fast/npud");

    setenv("XDG_CACHE_HOME", "relative", 1);
    ck_assert_int_eq(load(NULL), STATUS_OK);
    ck_assert_str_eq(settings.cache_dir, "/home/ada/.cache/npud");

    unsetenv("HOME");
    ck_assert_int_eq(load(NULL), STATUS_OK);
    ck_assert_ptr_null(settings.cache_dir);
}

static const struct {
    const char *yaml, *complaint;
} mistakes[] = {
    {"threads: 1\nwokers: 2", "workers"},
    {"threads: 1\nworkers: 0", "workers"},
    {"threads: 1\nsocket: [a]", "socket"},
};

START_TEST(a_mistake_is_reported_by_line)
{
    write_text("npud.yaml", mistakes[_i].yaml);
    ck_assert_int_eq(load("npud.yaml"), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "npud.yaml:2");
    ASSERT_CONTAINS(error.message, mistakes[_i].complaint);
}

START_TEST(threads_from_the_environment_are_checked_and_limited)
{
    write_text("npud.yaml", "total_threads: 2");
    setenv("NPUD_THREADS", "8", 1);
    ck_assert_int_eq(load("npud.yaml"), STATUS_OK);
    ck_assert_uint_eq(settings_worker_threads(&settings), 2);

    setenv("NPUD_THREADS", "plenty", 1);
    ck_assert_int_eq(load(NULL), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "NPUD_THREADS");
    unsetenv("NPUD_THREADS");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("settings");
    TCase *tests = add_test_case(suite, "settings");

    use_workspace(tests);
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, the_sample_file_shows_the_defaults);
    tcase_add_test(tests, a_file_changes_only_what_it_names);
    tcase_add_test(tests, the_cache_is_in_the_users_cache_folder);
    tcase_add_loop_test(tests, a_mistake_is_reported_by_line, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, threads_from_the_environment_are_checked_and_limited);
    return suite;
}
