#include "tests/support/workspace.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

struct arena test_arena;
static char *workspace;

/* Not in $TMPDIR, since a socket's path must be short. */
char *make_folder(void)
{
    char *path = strdup("/tmp/npud-test-XXXXXX");

    ck_assert(path && mkdtemp(path));
    return path;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *position)
{
    (void)file, (void)kind, (void)position;
    return remove(path);
}

void remove_folder(char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(path);
}

static void enter_workspace(void)
{
    workspace = make_folder();
    ck_assert_int_eq(chdir(workspace), 0);
    ck_assert_int_eq(symlink(SOURCE_DIR "/tests/cases", "cases"), 0);

    /* Keep the programs under test away from the user's own daemon and cache. */
    setenv("NPUD_SOCKET", format("%s/no-daemon", workspace), 1);
    setenv("XDG_CACHE_HOME", format("%s/cache", workspace), 1);
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    unsetenv("NPUD_DEVICES");
    setenv("HOME", workspace, 1);
}

/* Check skips this after a failure, which leaves the folder to be looked at. */
static void leave_workspace(void)
{
    ck_assert_int_eq(chdir("/"), 0);
    remove_folder(workspace);
    arena_release(&test_arena);
}

void use_workspace(TCase *test_case)
{
    tcase_add_checked_fixture(test_case, enter_workspace, leave_workspace);
}

static const char *keep(struct buffer *buffer)
{
    const char *copy = arena_strndup(&test_arena, buffer->data, buffer->size);

    buffer_release(buffer);
    ck_assert_ptr_nonnull(copy);
    return copy;
}

const char *format(const char *pattern, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, pattern);
    buffer_vprintf(&text, pattern, args);
    va_end(args);
    return keep(&text);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

const char *read_bytes(const char *path, size_t *out_size)
{
    struct buffer contents = {0};
    struct error error;

    ck_assert_msg(file_read(path, SIZE_MAX, &contents, &error) == STATUS_OK, "%s", error.message);
    if (out_size)
        *out_size = contents.size;
    return keep(&contents);
}

const char *read_text(const char *path)
{
    return read_bytes(path, NULL);
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

size_t count_paths(const char *pattern, const char **out_first)
{
    glob_t found;

    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    if (out_first)
        *out_first = format("%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

void copy_file(const char *from, const char *to)
{
    size_t size;
    const char *bytes = read_bytes(from, &size);

    write_bytes(to, bytes, size);
}

bool same_contents(const char *path, const char *other_path)
{
    size_t size, other_size;
    const char *bytes = read_bytes(path, &size), *other = read_bytes(other_path, &other_size);

    return size == other_size && memcmp(bytes, other, size) == 0;
}
