/* Runs the real npuctl, as a user would. */
#pragma once

#include "base/yaml.h"
#include "tests/support/daemon.h"

/* Gives `test_case` one daemon, which each of its tests uses, and workspaces. */
void use_daemon(TCase *test_case);

struct result {
    int exit_code;
    const char *out, *err;
};

/* The arguments are split and unquoted as by a shell. */
struct result npuctl(const char *arguments);

/* Adds --json, and asserts the status, its exit code and the keys that every report has. */
const struct yaml_node *npuctl_json(enum status status, const char *arguments);

/* The value at a path such as "launches.0.host_ms", which must exist. */
const struct yaml_node *json_at(const struct yaml_node *root, const char *path);

/* Its text, or "null". */
const char *json_text(const struct yaml_node *root, const char *path);
