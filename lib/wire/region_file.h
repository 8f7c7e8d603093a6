/* The file behind a region of device memory. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* A memfd, sealed so that nobody can shrink it under a worker. Its pages come when first touched.
 */
MUST_USE enum status region_file_create(uint64_t size, int *out_fd, struct error *error);
