#include "base/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

enum {
    MAX_NAME = 95
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, whatever the letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[MAX_NAME + 1][MAX_NAME + 1];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int replace = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            int best = MIN_OF(replace, MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
    size_t given_length = strlen(nearest->given), length = strlen(candidate);

    if (given_length == 0 || given_length > MAX_NAME || length > MAX_NAME)
        return;

    size_t distance = edit_distance(nearest->given, given_length, candidate, length);
    bool is_typo = distance <= (MAX_OF(given_length, length) + 1) / 3;
    bool is_abbreviation = strncmp(candidate, nearest->given, given_length) == 0;

    if ((is_typo || is_abbreviation) && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
