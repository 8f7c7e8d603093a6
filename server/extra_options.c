#include "server/extra_options.h"

#include <stdio.h>
#include <string.h>

bool extra_options_add(struct extra_options *options, const char *assignments)
{
    size_t used = strlen(options->text);

    if (used + 1 + strlen(assignments) >= sizeof options->text)
        return false;
    snprintf(options->text + used, sizeof options->text - used, "%s%s", used ? " " : "",
             assignments);
    return true;
}

char *extra_options_next(char **rest)
{
    return *rest && **rest ? strsep(rest, " ") : NULL;
}
