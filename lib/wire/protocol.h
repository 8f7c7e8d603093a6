/* The protocol's version, and the limits that both ends hold each other to. */
#pragma once

enum {
    /* 1: the first. Adding a field needs no new version; changing what one means does. */
    PROTOCOL_VERSION = 1,

    /* Where a private daemon finds its client, and a worker its daemon. */
    INHERITED_SOCKET_FD = 3,

    MAX_FRAME_BYTES = 64 << 20,
    MAX_IR_BYTES = 48 << 20,
    MAX_IR_NAME_BYTES = 4096,
    MAX_OPTIONS = 256,
    MAX_DEVICES = 64,

    /* For each connection. */
    MAX_KERNELS = 100000,
    MAX_ALLOCATIONS = 500000,
    MAX_REGIONS = 128,

    MAX_FRAME_FDS = MAX_REGIONS,
};
