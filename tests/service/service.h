/* Runs the real npud in the test's own folder, and drives it through the real library. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "client/libnpuclient/npuclient.h"
#include "tests/support/workspace.h"

#define NPUD BUILD_DIR "/server/npud"
#define SOCKET "npud.sock"
#define LOG "npud.log"

#define ASSERT_STATUS(call, wanted) check_status(call, wanted, __FILE__, __LINE__)
#define ASSERT_OK(call) ASSERT_STATUS(call, NPU_OK)
void check_status(npu_status got, npu_status wanted, const char *file, int line);

/* For what happens in another process. The test case's time limit ends a wait that is in vain. */
#define WAIT_UNTIL(condition) \
    while (!(condition))      \
    pause_briefly()
void pause_briefly(void);

/* ---- The daemon ---- */

/* Tests in this case end with daemon_stop(), unless they have done away with the daemon. */
TCase *add_service_case(Suite *suite, const char *name);

/* `args` ends with NULL. The output is added to LOG. */
pid_t npud_spawn(const char *const *args);
int wait_for_exit_code(pid_t process);

/* Serves on SOCKET, with its cache in "cache" and these settings. */
pid_t daemon_start(const char *settings);

/* Requires a clean exit, and no complaint from a sanitizer in the daemon or its workers. */
void daemon_stop(void);
void daemon_kill(void);

/* ---- Other processes ---- */

/* Counts the children of a process; `out_child`, if not NULL, gets one of them. */
size_t count_children(pid_t parent, pid_t *out_child);
bool is_running(pid_t process);
size_t count_open_files(pid_t process);
size_t count_mapped_regions(pid_t process);

/* ---- Clients ---- */

npu_client *connect_client(void);
npu_client *connect_to_device(unsigned id); /* which is then its device 0 */
uint64_t stat_of(npu_client *client, const char *name);
void *allocate(npu_client *client, size_t size);

/* A kernel is named after its file in tests/service/kernels. */
const char *kernel_text(const char *name);
npu_kernel *compile(npu_client *client, const char *name);
npu_status run_once(npu_kernel *kernel, const npu_arg *args, size_t arg_count);
npu_status run_copy(npu_kernel *copy, const int32_t *from, int32_t *to);

/* Proves that the client can still compile and launch, with right results. */
void assert_client_works(npu_client *client);

/* A launch that runs, on a thread of its own, until it is let go. */
struct held_launch {
    npu_kernel *kernel;
    _Atomic int64_t *state; /* turns so far; whether to stop */
    pthread_t thread;
    npu_status status;
    char message[256];
};

void held_launch_begin(struct held_launch *held, npu_client *client);
void held_launch_wait_until_running(const struct held_launch *held);
void held_launch_let_go(struct held_launch *held);
npu_status held_launch_join(struct held_launch *held);

extern const uint32_t one_program[3];
