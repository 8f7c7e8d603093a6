/* The file behind a region of device memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    HUGE_PAGE = 2 << 20
};

/* A memfd, sealed so that nobody can shrink it under a worker. Its pages come when first touched.
 */
MUST_USE enum status region_file_create(uint64_t size, int *out_fd, struct error *error);

/* As mmap(), but at an address where the file's huge pages can be mapped whole. */
void *region_file_map(int fd, size_t size);

/*
 * Backs the zeros of a mapping from `start` on with huge pages, where whole ones fit and the system
 * allows. That spares the client and each worker 512 page faults for every one.
 */
void region_file_use_huge_pages(unsigned char *start, size_t size);
