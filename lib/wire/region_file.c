#include "wire/region_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
