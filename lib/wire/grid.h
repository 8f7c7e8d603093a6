/* The board's limit on a grid, which the daemon enforces and a client can ask about. */
#pragma once

#include "base/error.h"
#include "proto/npud.pb-c.h"

MUST_USE enum status grid_check(const Wire__Summary *kernel, const uint32_t grid[3],
                                struct error *error);
