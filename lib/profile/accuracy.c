#include "profile/accuracy.h"

#include <string.h>

#include "base/macros.h"

#define MEASURED(kernels, boards, median, worst)                             \
    "against " boards " boards, the median error for " kernels " is " median \
    ", and the worst " worst "; a new kernel may be further off"

/*
 * Each family of kernels was left out of the fit, but most were in view when the formulas were
 * chosen. A test holds these figures to bench/timing/results.csv.
 */
static const struct {
    const char *prefix, *vector, *dots;
} families[] = {
    {"Ascend910B", MEASURED("vector kernels", "A2", "6%", "34%"),
     MEASURED("kernels with dots", "A2", "8%", "31%")},
    {"Ascend910_93", MEASURED("vector kernels", "A3", "8%", "33%"),
     MEASURED("kernels with dots", "A3", "16%", "21%")},
};

const char *accuracy_text(const char *soc, bool has_dots)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strncmp(soc, families[i].prefix, strlen(families[i].prefix)) == 0)
            return has_dots ? families[i].dots : families[i].vector;
    }
    return "no error against boards is measured for this chip";
}

const char *accuracy_of(const struct capture *capture)
{
    return accuracy_text(capture->chip->name, capture->cores->half == HALF_CUBE);
}
