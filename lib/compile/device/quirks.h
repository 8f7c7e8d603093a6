/* Steps whose results on a board may not be what their author expects. */
#pragma once

#include "compile/device/plan.h"

enum quirk {
    QUIRK_NONE,
    QUIRK_NARROW_SUM,   /* a sum that is kept in f16 or bf16 */
    QUIRK_F32_DIVISION, /* of integers that f32 may not hold */
    QUIRK_SIGNED_SHIFT, /* of unsigned integers, to the right */
    QUIRK_WHOLE_LOAD,   /* an irregular mask does not trim the transfer */
    QUIRK_WHOLE_STORE,
    QUIRK_COUNT
};

enum quirk quirk_of(const struct step *step, enum soc_family family);
