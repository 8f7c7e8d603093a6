/* Common typing and pasting mistakes in YAML, for error messages that say how to mend them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Advice on the text of one line, key or value; or NULL. A comment is not looked at. */
const char *yaml_typo_advice(const char *text, size_t size);

/* YAML takes them for part of the text. */
bool is_in_curly_quotes(const char *text);
