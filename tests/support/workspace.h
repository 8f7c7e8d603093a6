/* A temporary folder for a test to work in, and memory that lasts as long as the test. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/arena.h"
#include "base/error.h"
#include "tests/support/runner.h"

#define ASSERT_CONTAINS(text, part) \
    ck_assert_msg(strstr(text, part), "'%s' is not in '%.2000s'", part, text)

extern struct arena test_arena;

/* Gives each test of `test_case` a new current folder, in which `cases` leads to tests/cases. */
void use_workspace(TCase *test_case);

/* Makes an empty folder, whose name the caller frees through remove_folder(). */
char *make_folder(void);
void remove_folder(char *path);

const char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* The contents, with a terminator. `out_size` may be NULL. */
const char *read_bytes(const char *path, size_t *out_size);
const char *read_text(const char *path);

bool exists(const char *path);

/* How many paths match a shell pattern. `out_first` may be NULL. */
size_t count_paths(const char *pattern, const char **out_first);

void copy_file(const char *from, const char *to);
bool same_contents(const char *path, const char *other_path);
