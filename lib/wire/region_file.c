#include "wire/region_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/checked.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* since Linux 6.1 */
#endif

enum status region_file_create(uint64_t size, int *out_fd, struct error *error)
{
    int fd = memfd_create("npu-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd >= 0 && ftruncate(fd, size) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        *out_fd = fd;
        return STATUS_OK;
    }
    error_set(error, STATUS_REFUSED, "cannot make %" PRIu64 " bytes of shared memory: %s", size,
              strerror(errno));
    if (fd >= 0)
        close(fd);
    return STATUS_REFUSED;
}

void *region_file_map(int fd, size_t size)
{
    size_t mapped = align_up(size, (size_t)sysconf(_SC_PAGESIZE));
    unsigned char *room = size < HUGE_PAGE || mapped + HUGE_PAGE < size
                              ? MAP_FAILED
                              : mmap(NULL, mapped + HUGE_PAGE, PROT_NONE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (room == MAP_FAILED)
        return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    size_t before = -(uintptr_t)room % HUGE_PAGE;
    if (before)
        munmap(room, before);
    munmap(room + before + mapped, HUGE_PAGE - before);

    void *start = mmap(room + before, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0);
    if (start == MAP_FAILED) {
        int cause = errno;
        munmap(room + before, mapped);
        errno = cause;
    }
    return start;
}

/* Shared memory gets huge pages by itself on few systems, but this works unless they are denied. */
void region_file_use_huge_pages(unsigned char *start, size_t size)
{
    for (size_t at = -(uintptr_t)start % HUGE_PAGE; at + HUGE_PAGE <= size; at += HUGE_PAGE) {
        start[at] = 0; /* a range with no page at all is refused */
        if (madvise(start + at, HUGE_PAGE, MADV_COLLAPSE) != 0)
            return;
    }
}
