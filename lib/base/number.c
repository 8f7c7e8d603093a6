#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_NUMBER = 128
};

/* A number's text without its sign, its digit separators or the space around it. */
struct numeral {
    bool negative;
    char digits[MAX_NUMBER];
};

static bool strip(const char *text, struct numeral *out)
{
    size_t length = 0;

    text += strspn(text, " \t");
    out->negative = *text == '-';
    text += *text == '-' || *text == '+';
    for (; *text && !isblank((unsigned char)*text); text++) {
        if (*text == '_' && length > 0 && isxdigit((unsigned char)text[1]))
            continue;
        if (length == MAX_NUMBER - 1)
            return false;
        out->digits[length++] = *text;
    }
    out->digits[length] = '\0';

    bool starts_well = isalnum((unsigned char)out->digits[0]) || out->digits[0] == '.';
    return starts_well && text[strspn(text, " \t")] == '\0';
}

static bool parse_magnitude(const char *digits, int base, uint64_t *out_magnitude)
{
    char *end;

    errno = 0;
    *out_magnitude = strtoull(digits, &end, base);
    return isxdigit((unsigned char)*digits) && *end == '\0' && errno == 0;
}

static int prefix_base(const char *digits)
{
    if (strncasecmp(digits, "0x", 2) == 0)
        return 16;
    if (strncasecmp(digits, "0o", 2) == 0)
        return 8;
    return strncasecmp(digits, "0b", 2) == 0 ? 2 : 10;
}

bool number_parse_integer(const char *text, wide_int *out_value)
{
    struct numeral numeral = {0};
    uint64_t magnitude;
    double real;

    if (!strip(text, &numeral))
        return false;

    int base = prefix_base(numeral.digits);
    if (parse_magnitude(numeral.digits + (base == 10 ? 0 : 2), base, &magnitude)) {
        *out_value = numeral.negative ? -(wide_int)magnitude : (wide_int)magnitude;
        return base != 10 || numeral.digits[0] != '0' || magnitude < 8;
    }
    /* From 2^53 on, a real may have been rounded from the number that was meant. */
    if (!number_parse_real(text, &real) || real != trunc(real) || fabs(real) >= 0x1p53)
        return false;
    *out_value = (int64_t)real;
    return true;
}

bool number_parse_real(const char *text, double *out_value)
{
    struct numeral numeral;
    char *end;

    if (!strip(text, &numeral))
        return false;

    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    if (!plain)
        return false;
    bool dotted_word = numeral.digits[0] == '.' && isalpha((unsigned char)numeral.digits[1]);
    errno = 0;
    double magnitude = strtod_l(numeral.digits + dotted_word, &end, plain);
    bool overflowed = errno == ERANGE && isinf(magnitude);
    freelocale(plain);

    *out_value = numeral.negative ? -magnitude : magnitude;
    return *end == '\0' && !overflowed;
}
