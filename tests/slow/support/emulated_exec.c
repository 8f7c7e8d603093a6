/* Preloaded into a daemon under qemu-user, whose workers the host cannot start by itself. */
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_ARGS = 16
};

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int execvp(const char *file, char *const args[])
{
    char *emulator = getenv("EMULATOR");
    char *emulated[MAX_ARGS] = {emulator, realpath(file, NULL)};

    for (size_t i = 1; args[i] && i + 2 < MAX_ARGS; i++)
        emulated[i + 1] = args[i];
    unsetenv("LD_PRELOAD");
    return emulator ? execv(emulator, emulated) : -1;
}
