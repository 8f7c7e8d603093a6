/*
 * libnpuclient: compile Triton kernels and run them on npud's simulated Ascend NPUs.
 * Build with `pkg-config --cflags --libs npuclient`.
 *
 * Errors     A call that can fail returns an npu_status. On failure it sets its `out_` handle to
 *            NULL, and npu_error_message() says why. Besides the statuses that each call lists, any
 *            may give NPU_REFUSED (out of memory, or over a limit), and any that talks to the
 *            daemon may give NPU_UNAVAILABLE, after which the client can only be disconnected.
 * Ownership  Arguments are borrowed for the call. A returned string belongs to the handle that it
 *            came from. Free launches before their kernel, and kernels before their client. The
 *            functions that free a handle accept NULL.
 * Threads    Threads may share a client and its kernels: calls to the daemon take turns, and
 *            npu_alloc() and npu_free() never wait for them. A launch is for one thread at a time.
 * fork       In a child, calls on the parent's handles fail with NPU_UNAVAILABLE, and freeing them
 *            leaves the parent undisturbed. The child may connect anew.
 *
 * The library never exits, prints, starts a thread or installs a signal handler.
 */
#ifndef NPUCLIENT_H
#define NPUCLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NPU_API __attribute__((visibility("default")))

typedef struct npu_client npu_client; /* a connection, and the device memory made through it */
typedef struct npu_chip npu_chip;     /* the description of a chip */
typedef struct npu_kernel npu_kernel; /* a compiled kernel */
typedef struct npu_launch npu_launch; /* how to run a kernel, and what its last run reported */
typedef struct npu_stats npu_stats;   /* a snapshot of the daemon's state */

/* The library's version, such as "0.1.0". */
NPU_API const char *npu_version(void);

/* ---- Errors ---- */

typedef enum npu_status {
    NPU_OK = 0,
    NPU_MISMATCH = 1,  /* for callers that compare results; the library never gives it */
    NPU_BAD_INPUT = 2, /* an argument of the call is wrong */
    NPU_COMPILE_ERROR = 3,
    NPU_UB_OVERFLOW = 4,
    NPU_L1_OVERFLOW = 5,
    NPU_L0C_OVERFLOW = 6,
    NPU_CORE_DIM = 7,
    NPU_BAD_ADDRESS = 8, /* the kernel left an allocation */
    NPU_ASSERT_FAILED = 9,
    NPU_DATA_RACE = 10,
    NPU_HANG = 11,
    NPU_UNAVAILABLE = 12, /* there is no daemon, or the connection to it broke */
    NPU_REFUSED = 13,
    NPU_CANCELLED = 14,
    NPU_WORKER_DIED = 15, /* this request is lost; the client, its memory and kernels live on */
} npu_status;

/* "ok", "bad_input" and so on; "unknown" for any other number. */
NPU_API const char *npu_status_name(npu_status status);

/*
 * The calling thread's latest failure: one sentence, and the line of the kernel's source that it
 * concerns, as "kernel.py:9", or NULL. Both last until the thread's next call that returns a
 * status. They may quote the caller's own text, unescaped.
 */
NPU_API const char *npu_error_message(void);
NPU_API const char *npu_error_source(void);

/* ---- Connections ---- */

/*
 * Connects to the daemon at `socket_path`. If that is NULL, it takes $NPUD_SOCKET, else the system
 * daemon's socket if that exists, else it does as npu_connect_private(). A socket that does not
 * answer is NPU_UNAVAILABLE, never a reason to try the next. NPU_BAD_INPUT: the path is empty or
 * too long. NPU_REFUSED: the daemon speaks another version of the protocol.
 */
NPU_API npu_status npu_connect(const char *socket_path, npu_client **out_client);

/* Starts a daemon that serves this client alone, as a child process, and ends with it. */
NPU_API npu_status npu_connect_private(npu_client **out_client);

/* Frees the client and all its device memory, and waits for its private daemon to end. */
NPU_API void npu_disconnect(npu_client *client);

/* ---- Device memory ---- */

/*
 * Allocates `size` zeroed bytes, aligned to 512, on a device from 0 to 63. The caller reads and
 * writes them in place, and kernels see them at the same address. Kernels are held to exactly
 * `size` bytes, which may be 0. NPU_BAD_INPUT: no such device.
 */
NPU_API npu_status npu_alloc(npu_client *client, unsigned device, size_t size, void **out_memory);

/*
 * Gives an allocation's pages back to the system. NULL is ignored.
 * NPU_BAD_INPUT: `memory` is not the start of one of this client's live allocations.
 */
NPU_API npu_status npu_free(npu_client *client, void *memory);

/* ---- Chips ---- */

typedef enum npu_chip_memory {
    NPU_UB = 0,
    NPU_L1 = 1,
    NPU_L0C = 2,
} npu_chip_memory;

/* `soc` is a name in any letter case, or NULL for "Ascend910B3". NPU_BAD_INPUT: no such chip. */
NPU_API npu_status npu_chip_fetch(npu_client *client, const char *soc, npu_chip **out_chip);
NPU_API void npu_chip_free(npu_chip *chip);

NPU_API const char *npu_chip_name(const npu_chip *chip); /* as its maker spells it */
NPU_API unsigned npu_chip_cube_cores(const npu_chip *chip);
NPU_API unsigned npu_chip_vector_cores(const npu_chip *chip);

/* How many bytes of `memory` each core has. */
NPU_API uint64_t npu_chip_capacity(const npu_chip *chip, npu_chip_memory memory);

/* ---- Kernels ---- */

/*
 * Compiles `ir_size` bytes of TTIR text, or finds them in the daemon's cache.
 *   ir_name  names the text in messages, like a file name; NULL for "kernel.ttir"
 *   soc      the chip, in any letter case; NULL for "Ascend910B3"
 *   options  triton-ascend's launch options as "name=value", ending with NULL; NULL for none.
 *            Of two with one name, the later counts.
 * NPU_BAD_INPUT: an unknown chip or option, or a bad value. NPU_COMPILE_ERROR. NPU_WORKER_DIED.
 */
NPU_API npu_status npu_compile(npu_client *client, const char *ir, size_t ir_size,
                               const char *ir_name, const char *soc, const char *const *options,
                               npu_kernel **out_kernel);
NPU_API void npu_kernel_free(npu_kernel *kernel);

NPU_API const char *npu_kernel_name(const npu_kernel *kernel);
NPU_API const char *npu_kernel_soc(const npu_kernel *kernel);       /* as its maker spells it */
NPU_API const char *npu_kernel_core_type(const npu_kernel *kernel); /* "aiv", "aic" or "mix" */
NPU_API bool npu_kernel_cache_hit(const npu_kernel *kernel);

/* How many bytes of `memory` each core of the kernel's chip has. */
NPU_API uint64_t npu_kernel_capacity(const npu_kernel *kernel, npu_chip_memory memory);

/*
 * The parameters, from 0; past the last, these give NULL or false. A type is MLIR's name ("i32",
 * "bf16", "f8E4M3FN") for the scalar, or for what the pointer points to.
 */
NPU_API size_t npu_kernel_param_count(const npu_kernel *kernel);
NPU_API const char *npu_kernel_param_name(const npu_kernel *kernel, size_t index);
NPU_API const char *npu_kernel_param_type(const npu_kernel *kernel, size_t index);
NPU_API bool npu_kernel_param_is_pointer(const npu_kernel *kernel, size_t index);

/* ---- Launches ---- */

typedef enum npu_arg_kind {
    NPU_ARG_POINTER = 1, /* for a pointer: an address within an allocation, or NULL */
    NPU_ARG_INT = 2,     /* for a float, or an integer whose width holds it, signed or unsigned */
    NPU_ARG_UINT = 3,    /* the same */
    NPU_ARG_FLOAT = 4,   /* for a float, to which it is rounded */
} npu_arg_kind;

/* One argument of a kernel. Its layout, two 64-bit words, will not change. */
typedef struct npu_arg {
    uint64_t kind; /* an npu_arg_kind */
    union {
        const void *pointer;
        int64_t i;
        uint64_t u;
        double f;
    } value;
} npu_arg;

/* Initialisers: npu_arg args[] = {NPU_POINTER(x), NPU_INT(count), NPU_FLOAT(0.5)}; */
/* clang-format off */
#define NPU_POINTER(address) {NPU_ARG_POINTER, {.pointer = (address)}}
#define NPU_INT(number)      {NPU_ARG_INT, {.i = (number)}}
#define NPU_UINT(number)     {NPU_ARG_UINT, {.u = (number)}}
#define NPU_FLOAT(number)    {NPU_ARG_FLOAT, {.f = (number)}}
/* clang-format on */

/* A launch can be run any number of times. */
NPU_API npu_status npu_launch_create(npu_kernel *kernel, npu_launch **out_launch);
NPU_API void npu_launch_free(npu_launch *launch);

/* The kernel sees only the allocations on this device. The default is 0. */
NPU_API void npu_launch_set_device(npu_launch *launch, unsigned device);

/* Makes a read just outside an allocation a fault; by default it gives zeros and a finding. */
NPU_API void npu_launch_set_strict(npu_launch *launch, bool strict);

/* Stops a run that takes longer. The default, 0, is the daemon's setting: normally ten minutes. */
NPU_API void npu_launch_set_timeout(npu_launch *launch, uint64_t milliseconds);

/*
 * While a run waits for its kernel, it calls `should_stop` on its own thread: after a signal, and
 * every 50 ms. On true, the kernel is stopped and the run gives NPU_CANCELLED, unless it has just
 * ended. The check may allocate and free, but not talk to the daemon. NULL, the default, is none.
 */
typedef bool npu_stop_check(void *context);
NPU_API void npu_launch_set_stop_check(npu_launch *launch, npu_stop_check *should_stop,
                                       void *context);

/*
 * Runs grid[0] x grid[1] x grid[2] programs, and waits for them. After a failure, tensors hold
 * whatever the kernel had written. NPU_BAD_INPUT: the arguments do not suit the parameters, or no
 * such device. NPU_BAD_ADDRESS. NPU_ASSERT_FAILED. NPU_HANG. NPU_WORKER_DIED.
 */
NPU_API npu_status npu_launch_run(npu_launch *launch, const uint32_t grid[3], const npu_arg *args,
                                  size_t arg_count);

/*
 * What the latest run printed and was warned of, even if it failed; valid until the next run.
 * The output is never NULL. A finding's source may be; past the last finding, all three are.
 */
NPU_API bool npu_launch_has_report(const npu_launch *launch); /* any output, or any finding */
NPU_API const char *npu_launch_output(const npu_launch *launch);
NPU_API size_t npu_launch_finding_count(const npu_launch *launch);
NPU_API const char *npu_launch_finding_rule(const npu_launch *launch, size_t index);
NPU_API const char *npu_launch_finding_source(const npu_launch *launch, size_t index);
NPU_API const char *npu_launch_finding_message(const npu_launch *launch, size_t index);

/* ---- The daemon's state ---- */

/*
 * Fetches a list of named values, in an order fit for printing. Later daemons may add more.
 *   version, protocol, pid, uptime_seconds, mode ("private" or "shared"), clients
 *   workers, workers_busy, worker_deaths; isa and threads, once a worker has started
 *   cache_entries, cache_bytes (both in memory), cache_hits, cache_misses
 *   launches, launches_failed
 */
NPU_API npu_status npu_stats_fetch(npu_client *client, npu_stats **out_stats);
NPU_API void npu_stats_free(npu_stats *stats);

/* The values, from 0; past the last, these give NULL or false. A number is in decimal. */
NPU_API size_t npu_stats_count(const npu_stats *stats);
NPU_API const char *npu_stats_name(const npu_stats *stats, size_t index);
NPU_API const char *npu_stats_value(const npu_stats *stats, size_t index);
NPU_API bool npu_stats_is_number(const npu_stats *stats, size_t index);

/* The value of that name, or NULL. */
NPU_API const char *npu_stats_find(const npu_stats *stats, const char *name);

#ifdef __cplusplus
}
#endif

#endif
