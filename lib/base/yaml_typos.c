#include "base/yaml_typos.h"

#include <fnmatch.h>
#include <string.h>

#include "base/macros.h"

static const struct typo {
    const char *mark;
    bool starts_line;
    const char *advice;
} typos[] = {
    {"\t", true, "YAML is indented with spaces, not tabs"},
    {"```", true, "remove this Markdown fence"},
    {"//", true, "comments start with '#', not '//'"},
    {"\u00a0", false, "replace the no-break space (U+00A0) with a plain one"},
    {"\u3000", false, "replace the full-width space (U+3000) with a plain one"},
    {"\uff1a", false, "replace the full-width colon (U+FF1A) with a plain one and a space"},
    {"\uff0c", false, "replace the full-width comma (U+FF0C) with a plain one"},
    {"\u2212", false, "replace the minus sign (U+2212) with a hyphen"},
    {"\u201c", false, "replace the curly quotes with plain ones"},
    {"\u2018", false, "replace the curly quotes with plain ones"},
};

bool is_in_curly_quotes(const char *text)
{
    return fnmatch("\u201c*\u201d", text, 0) == 0 || fnmatch("\u2018*\u2019", text, 0) == 0;
}

const char *yaml_typo_advice(const char *text, size_t size)
{
    const char *comment = memchr(text, '#', size);

    for (const struct typo *typo = typos; typo < typos + COUNT_OF(typos); typo++) {
        const char *found =
            memmem(text, comment ? (size_t)(comment - text) : size, typo->mark, strlen(typo->mark));
        if (found && (found == text || !typo->starts_line))
            return typo->advice;
    }
    return NULL;
}
