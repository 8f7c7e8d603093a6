/* Runs the real npud in the test's own folder, and drives it through the real library. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "client/libnpuclient/npuclient.h"
#include "tests/support/daemon.h"

#define ASSERT_STATUS(call, wanted) check_status(call, wanted, __FILE__, __LINE__)
#define ASSERT_OK(call) ASSERT_STATUS(call, NPU_OK)
void check_status(npu_status got, npu_status wanted, const char *file, int line);

/* ---- The daemon ---- */

/* Tests in this case end with service_stop(), unless they have done away with the daemon. */
TCase *add_service_case(Suite *suite, const char *name);

/* It serves in the test's own folder. Its pid is 0 while it is not running. */
extern struct daemon service;

pid_t service_start(const char *settings);
int service_wait_for_exit(void);

/* Rewrites the settings, and returns once the daemon has taken or refused them. */
void service_reload(const char *settings);

/* Requires a clean exit, and no complaint from a sanitizer in the daemon or its workers. */
void service_stop(void);
void service_kill(void);

/* ---- Other processes ---- */

/* Counts the children of a process; `out_child`, if not NULL, gets one of them. */
size_t count_children(pid_t parent, pid_t *out_child);
bool is_running(pid_t process);
size_t count_open_files(pid_t process);
size_t count_mapped_regions(pid_t process);

/* ---- Clients ---- */

npu_client *connect_client(void);
npu_client *connect_to_device(unsigned id); /* which is then its device 0 */

/* These need root. The groups end with 0, and the first is the user's own. */
npu_status try_connect_as(uid_t uid, const gid_t *groups, npu_client **out_client);
npu_client *connect_as(uid_t uid);

/* A copy of a value in one of the daemon's tables; "" if there is none. */
const char *value_of(npu_client *client, const char *table, size_t row, const char *column);
uint64_t number_of(npu_client *client, const char *table, size_t row, const char *column);
size_t count_rows(npu_client *client, const char *table);
uint64_t stat_of(npu_client *client, const char *name);
void *allocate(npu_client *client, size_t size);

/* A kernel is named after its file in tests/service/kernels. */
const char *kernel_text(const char *name);
npu_kernel *compile(npu_client *client, const char *name);
npu_status run_once(npu_kernel *kernel, const npu_arg *args, size_t arg_count);
npu_status run_copy(npu_kernel *copy, const int32_t *from, int32_t *to);

/* Waits for a launch that has been submitted, and frees it. */
npu_status finish(npu_launch *launch);

/* Proves that the client can still compile and launch, with right results. */
void assert_client_works(npu_client *client);

/* A launch that has been submitted, and runs until state[1] is set. */
struct gate {
    npu_kernel *kernel;
    npu_launch *launch;
    _Atomic int64_t *state;
};

struct gate gate_submit(npu_client *client, unsigned device, unsigned stream);
void gate_wait_until_running(const struct gate *gate);

/* Lets it go, and frees it. */
npu_status gate_finish(struct gate *gate);

extern const uint32_t one_program[3];
