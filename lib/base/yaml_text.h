/* What libyaml would refuse in the text that people and programs write. */
#pragma once

#include <stddef.h>

#include "base/buffer.h"

/* Advice on the text of one line, key or value; or NULL. A comment is not looked at. */
const char *yaml_find_slip(const char *text, size_t size);

/* Whether the text starts as a JSON object does. */
bool yaml_is_json(const char *text, size_t size);

/* Appends JSON, with the characters respelt that JSON allows in a string and libyaml does not. */
void yaml_respell_json(const char *text, size_t size, struct buffer *out);
