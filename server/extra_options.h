/* Launch options that the daemon adds to a client's. A zeroed struct holds none. */
#pragma once

#include <stdbool.h>

/* Each is "name=value", with a space between two. */
struct extra_options {
    char text[256];
};

/* Takes one or more. Says whether they fit; if not, nothing changes. */
bool extra_options_add(struct extra_options *options, const char *assignments);

/* Takes the options out of `rest` one by one, and so changes it. NULL after the last. */
char *extra_options_next(char **rest);
