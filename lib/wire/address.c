#include "wire/address.h"

#include <string.h>
#include <sys/socket.h>

enum status socket_address(const char *path, struct sockaddr_un *out_address, struct error *error)
{
    size_t length = strlen(path);

    *out_address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (length == 0)
        return error_set(error, STATUS_BAD_INPUT, "the socket path is empty");
    if (length >= sizeof out_address->sun_path)
        return error_set(error, STATUS_BAD_INPUT,
                         "the socket path is too long (%zu bytes, and the limit is %zu): %s",
                         length, sizeof out_address->sun_path - 1, path);
    memcpy(out_address->sun_path, path, length);
    return STATUS_OK;
}
