/* How many cores are at a site's data together, and how long they keep each other waiting there. */
#pragma once

#include "chip/costs.h"
#include "chip/waves.h"

struct sharing {
    double first_stalls;  /* transfers that wait for HBM if L2 is cold */
    double later_stalls;  /* and those that do so too if L2 loses the data between two visits */
    double line_requests; /* that one line of L2 has to answer, one after another */
    double bank_requests; /* the same of a bank, which has neighbouring lines */
};

/* The site has moved something. */
struct sharing sharing_of(const struct timing *timing, const struct traffic *traffic,
                          const struct footprint *footprint, const struct waves *waves);
