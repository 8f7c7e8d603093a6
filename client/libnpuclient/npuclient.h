/*
 * libnpuclient: compile Triton kernels and run them on npud's simulated Ascend NPUs.
 * Build with `pkg-config --cflags --libs npuclient`.
 *
 * Errors     A call that can fail returns an npu_status. On failure it sets its `out_` handle to
 *            NULL, and npu_error_message() says why. Besides the statuses that each call lists, any
 *            may give NPU_REFUSED (out of memory, or over a limit), and any that talks to the
 *            daemon may give NPU_UNAVAILABLE, after which the client can only be disconnected.
 *            Its memory stays readable until then.
 * Ownership  Arguments are borrowed for the call. A returned string belongs to the handle that it
 *            came from. Free launches before their kernel, and kernels before their client. The
 *            functions that free a handle accept NULL.
 * Threads    Threads may share a client, its memory and its kernels, and their calls run side by
 *            side. A launch is for one thread at a time, but any may call npu_launch_cancel().
 *            Nothing may be freed while another thread is using it.
 * fork       In a child, calls on the parent's handles fail with NPU_UNAVAILABLE, and freeing them
 *            leaves the parent undisturbed. Device memory is shared with the child, and not
 *            copied. The child may connect anew.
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

typedef struct npu_client npu_client;   /* a connection, and the device memory made through it */
typedef struct npu_chip npu_chip;       /* the description of a chip */
typedef struct npu_kernel npu_kernel;   /* a compiled kernel */
typedef struct npu_launch npu_launch;   /* how to run a kernel, and what its last run reported */
typedef struct npu_profile npu_profile; /* the measurements of some runs */
typedef struct npu_trace npu_trace;     /* some runs, kept so that they can be run again */
typedef struct npu_table npu_table;     /* a snapshot of some of the daemon's state */

/* The library's version, such as "0.1.0". */
NPU_API const char *npu_version(void);

/* ---- Errors ---- */

typedef enum npu_status {
    NPU_PENDING = -1, /* a wait ended before the launch did */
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
 * too long, or $ASCEND_RT_VISIBLE_DEVICES is wrong. NPU_REFUSED: the daemon speaks another version
 * of the protocol, or does not admit this user, or has too many connections.
 */
NPU_API npu_status npu_connect(const char *socket_path, npu_client **out_client);

/* Starts a daemon that serves this client alone, as a child process, and ends with it. */
NPU_API npu_status npu_connect_private(npu_client **out_client);

/* Frees the client and its device memory, and waits for its private daemon to end. */
NPU_API void npu_disconnect(npu_client *client);

/* ---- Devices ---- */

/*
 * A client's devices are numbered from 0. They are the daemon's, or those of them that
 * $ASCEND_RT_VISIBLE_DEVICES listed when it connected. Past the last, these give -1, NULL or 0.
 */
NPU_API unsigned npu_device_count(const npu_client *client);
NPU_API int npu_device_id(const npu_client *client, unsigned device); /* in the daemon's pool */
NPU_API uint64_t npu_device_memory(const npu_client *client, unsigned device); /* in bytes */

/* The device's chip; "any" if it is whichever one a kernel was compiled for. */
NPU_API const char *npu_device_soc(const npu_client *client, unsigned device);

/*
 * In place of a device. A launch on it takes whichever of the client's devices is free first and is
 * of the kernel's chip, and sees the allocations that were made on NPU_ANY_DEVICE.
 */
#define NPU_ANY_DEVICE 0xffffffffU

/* ---- Device memory ---- */

/*
 * Allocates `size` zeroed bytes, aligned to 512. The caller reads and writes them in place, and
 * kernels see them at the same address. Kernels are held to exactly `size` bytes, which may be 0.
 * NPU_BAD_INPUT: no such device. NPU_REFUSED: the device, or the user's quota, is full.
 */
NPU_API npu_status npu_alloc(npu_client *client, unsigned device, size_t size, void **out_memory);

/*
 * Gives an allocation's pages back to the system. Wait for the launches that use it first. NULL is
 * ignored. NPU_BAD_INPUT: `memory` is not the start of one of this client's live allocations.
 */
NPU_API npu_status npu_free(npu_client *client, void *memory);

/*
 * Makes an allocation smaller in place, and gives the rest back. Reusing memory in this way saves
 * the page faults of a new one. NPU_BAD_INPUT: as for npu_free, or `size` is more than it has.
 */
NPU_API npu_status npu_shrink(npu_client *client, void *memory, size_t size);

/*
 * From now on the allocation counts as never written: kernels find poison in it, and a launch that
 * uses that has a finding (docs/guides/faults-and-hangs.md). This takes no memory, as the poison is
 * put in place only where it is needed. So call npu_touch() before each read or write of your own.
 * NPU_BAD_INPUT: as for npu_free.
 */
NPU_API npu_status npu_poison(npu_client *client, void *memory);

/*
 * Makes `size` bytes at `start` fit to be read and written in place. `overwrites` promises that the
 * caller will write them all, which spares the poison. NPU_BAD_INPUT: they are not in one
 * allocation.
 */
NPU_API npu_status npu_touch(npu_client *client, void *start, size_t size, bool overwrites);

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
NPU_API uint64_t npu_chip_l2_bytes(const npu_chip *chip); /* the cache that all cores share */
NPU_API double npu_chip_mhz(const npu_chip *chip);
NPU_API double npu_chip_hbm_gbps(const npu_chip *chip); /* in 10^9 bytes a second */

/* How many bytes of `memory` each core has. */
NPU_API uint64_t npu_chip_capacity(const npu_chip *chip, npu_chip_memory memory);

/* ---- Launch options ---- */

/*
 * The options of docs/reference/options.md, from 0, for front ends. Past the last, these give NULL.
 * A type is "bool", "number", "text" or "list". A default is NULL if the chip or the kernel
 * decides, and a few differ for kernels written in Python. The variable of the environment may be
 * NULL too.
 */
NPU_API const char *npu_option_name(size_t index);
NPU_API const char *npu_option_type(size_t index);
NPU_API const char *npu_option_default(size_t index, bool in_scripts);
NPU_API const char *npu_option_variable(size_t index);

/* ---- Kernels ---- */

/*
 * Compiles `ir_size` bytes of TTIR text, or finds them in the daemon's cache.
 *   ir_name  names the text in messages, like a file name; NULL for "kernel.ttir"
 *   soc      the chip, in any letter case; NULL for "Ascend910B3"
 *   options  triton-ascend's launch options as "name=value", ending with NULL; NULL for none.
 *            Of two with one name, the later counts. "toolchain=NAME" chooses the compiler.
 * NPU_BAD_INPUT: an unknown chip or option, or a bad value. NPU_COMPILE_ERROR. NPU_WORKER_DIED.
 */
NPU_API npu_status npu_compile(npu_client *client, const char *ir, size_t ir_size,
                               const char *ir_name, const char *soc, const char *const *options,
                               npu_kernel **out_kernel);
NPU_API void npu_kernel_free(npu_kernel *kernel);

NPU_API const char *npu_kernel_name(const npu_kernel *kernel);
NPU_API const char *npu_kernel_soc(const npu_kernel *kernel);       /* as its maker spells it */
NPU_API const char *npu_kernel_toolchain(const npu_kernel *kernel); /* such as "cann-9.1" */
NPU_API const char *npu_kernel_core_type(const npu_kernel *kernel); /* "aiv", "aic" or "mix" */
NPU_API bool npu_kernel_cache_hit(const npu_kernel *kernel);

/* A clause to show beside its times: how far off they are on such chips, or that nobody knows. */
NPU_API const char *npu_kernel_time_error(const npu_kernel *kernel);

/* How many bytes of `memory` each core of the kernel's chip has. */
NPU_API uint64_t npu_kernel_capacity(const npu_kernel *kernel, npu_chip_memory memory);

/*
 * As npu_compile(), but after an overflow it gives a kernel as well as the failure. That kernel
 * answers the questions here, cannot be launched, and must be freed.
 */
NPU_API npu_status npu_check(npu_client *client, const char *ir, size_t ir_size,
                             const char *ir_name, const char *soc, const char *const *options,
                             npu_kernel **out_kernel);

/*
 * How many bytes of `memory` the kernel needs, and lines of text about the buffers that are live
 * at the peak, with the headroom or with what would make the kernel fit.
 */
NPU_API uint64_t npu_kernel_needed(const npu_kernel *kernel, npu_chip_memory memory);
NPU_API const char *npu_kernel_memory_report(const npu_kernel *kernel);

/* NPU_CORE_DIM: the chip would refuse to launch the kernel with so many programs. */
NPU_API npu_status npu_kernel_check_grid(const npu_kernel *kernel, const uint32_t grid[3]);

/*
 * Empty unless the options dump_plan and memory_display asked for them. The list has a line for
 * each buffer, with tabs between these fields: memory, type, offset, size, copies, first step, last
 * step, whether it is scratch, and source.
 */
NPU_API const char *npu_kernel_plan(const npu_kernel *kernel);
NPU_API const char *npu_kernel_buffer_list(const npu_kernel *kernel);

typedef enum npu_finding_kind {
    NPU_FINDING_WARNING = 0,
    NPU_FINDING_ADVICE = 1,
    NPU_FINDING_ESTIMATE = 2, /* advice on time, from a compile; a launch's advice replaces it */
} npu_finding_kind;

/*
 * A list of the rules in docs/reference/errors.md, such as those to silence, has commas or spaces
 * between the names; "all" stands for all advice, and NULL is empty. NPU_BAD_INPUT: a name is
 * unknown.
 */
NPU_API npu_status npu_rules_check(const char *rules);
NPU_API bool npu_rules_have(const char *rules, const char *rule);

/* The compiler's findings, from 0. Past the last these give NULL, and a source may be NULL. */
NPU_API size_t npu_kernel_finding_count(const npu_kernel *kernel);
NPU_API const char *npu_kernel_finding_rule(const npu_kernel *kernel, size_t index);
NPU_API const char *npu_kernel_finding_source(const npu_kernel *kernel, size_t index);
NPU_API const char *npu_kernel_finding_message(const npu_kernel *kernel, size_t index);
NPU_API npu_finding_kind npu_kernel_finding_kind(const npu_kernel *kernel, size_t index);

/*
 * The parameters, from 0; past the last, these give NULL or false. A type is MLIR's name ("i32",
 * "bf16", "f8E4M3FN") for the scalar, or for what the pointer points to.
 */
NPU_API size_t npu_kernel_param_count(const npu_kernel *kernel);
NPU_API const char *npu_kernel_param_name(const npu_kernel *kernel, size_t index);
NPU_API const char *npu_kernel_param_type(const npu_kernel *kernel, size_t index);
NPU_API bool npu_kernel_param_is_pointer(const npu_kernel *kernel, size_t index);
/* False if no launch can store through this pointer. Another argument may share its memory. */
NPU_API bool npu_kernel_param_may_be_written(const npu_kernel *kernel, size_t index);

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

/* A launch can be run any number of times. Freeing a pending one cancels it, and waits for that. */
NPU_API npu_status npu_launch_create(npu_kernel *kernel, npu_launch **out_launch);
NPU_API void npu_launch_free(npu_launch *launch);

/* The kernel runs on this device, and sees only its allocations. The default is 0. */
NPU_API void npu_launch_set_device(npu_launch *launch, unsigned device);

/*
 * A client's launches with the same device and stream run in the order that they were submitted,
 * whether or not the earlier ones fail. Any number names a stream; the default is 0.
 */
NPU_API void npu_launch_set_stream(npu_launch *launch, unsigned stream);

/* Makes errors of the findings on memory and races in docs/guides/faults-and-hangs.md. */
NPU_API void npu_launch_set_strict(npu_launch *launch, bool strict);

/* The elements that make a tensor, from the one that its pointer leads to, as in PyTorch. */
typedef struct npu_view {
    size_t element_size, rank;
    const int64_t *sizes, *strides; /* in elements */
} npu_view;

/*
 * Describes the tensor that the next run passes for a pointer parameter. Messages then give its
 * indexes, and an access to the rest of its allocation is a finding. NPU_BAD_INPUT: the launch is
 * pending, the parameter is no pointer, a number is negative, or there are more than 64 axes.
 */
NPU_API npu_status npu_launch_describe_tensor(npu_launch *launch, size_t param,
                                              const npu_view *view);

/*
 * An absent tensor has a size, but no memory and no values (docs/guides/ci.md). Its
 * address is that of a slot, any of 2^20. Use one slot for one tensor in all launches, so that L2
 * knows it again.
 */
#define NPU_ABSENT_ADDRESS(slot) \
    ((const void *)(uintptr_t)((UINT64_C(1) << 61) + ((uint64_t)(slot) << 41)))

/*
 * Gives the next run an absent tensor, which its pointer arguments may lead into. Giving the same
 * one twice is harmless. NPU_BAD_INPUT: the launch is pending, `start` is in no slot, or `size` is
 * over 2^40.
 */
NPU_API npu_status npu_launch_add_absent(npu_launch *launch, const void *start, uint64_t size);

/* The addresses from `start` to just before `end` that some work on a stream touches. */
typedef struct npu_stream_use {
    unsigned stream;
    bool writes;
    uintptr_t start, end;
    size_t row_size, row_step; /* in bytes, if it touches only rows from `start` on; else both 0 */
} npu_stream_use;

/*
 * A run that touches what a pending launch of another stream does, with one of them writing, has a
 * finding. This adds other work that the next run is not ordered after, for a front end that keeps
 * its own streams. NPU_BAD_INPUT: the launch is pending, or the use ends before it starts.
 */
NPU_API npu_status npu_launch_add_stream_use(npu_launch *launch, const npu_stream_use *use);

/*
 * Narrows `use` to the addresses that the latest run read, or wrote, through a parameter. That is
 * known only if the run ended well, and had some tensor described. Returns false if none are left.
 */
NPU_API bool npu_launch_narrow_stream_use(const npu_launch *launch, size_t param,
                                          npu_stream_use *use);

/* Stops a run that takes longer once started. The default, 0, is the daemon's: ten minutes. */
NPU_API void npu_launch_set_timeout(npu_launch *launch, uint64_t milliseconds);

/*
 * After a deadlock the daemon restores the tensors, and tries the options that may cure it; a cure
 * gives NPU_OK and a finding. With false, the first hang is final, and remembered cures are unused.
 */
NPU_API void npu_launch_set_retry(npu_launch *launch, bool retry);

/* Whether a run's findings say where its time went, and what to write instead. */
typedef enum npu_advice {
    NPU_ADVICE_NONE = 0, /* the default */
    NPU_ADVICE_NEW = 1,  /* large gains, by rules that no earlier run of this launch has named */
    NPU_ADVICE_ALL = 2,
} npu_advice;
NPU_API void npu_launch_set_advice(npu_launch *launch, npu_advice advice);

/*
 * While npu_launch_run() or npu_launch_wait() waits, it calls `should_stop` on its own thread:
 * after a signal, and every 50 ms. On true, the kernel is stopped and the run gives NPU_CANCELLED,
 * unless it has just ended. The check may call the library, but not with this launch. NULL, the
 * default, is none.
 */
typedef bool npu_stop_check(void *context);
NPU_API void npu_launch_set_stop_check(npu_launch *launch, npu_stop_check *should_stop,
                                       void *context);

/*
 * Whether this client has launches, and all of them wait for a device or a worker that others are
 * using. A stop check may ask, to tell the user why nothing happens. It takes a round trip.
 */
NPU_API bool npu_is_waiting_for_device(npu_client *client);

/*
 * Runs grid[0] x grid[1] x grid[2] programs, and waits for them. After a failure, tensors hold
 * whatever the kernel had written. NPU_BAD_INPUT: the arguments do not suit the parameters, or no
 * such device. NPU_BAD_ADDRESS. NPU_ASSERT_FAILED. NPU_HANG. NPU_WORKER_DIED.
 */
NPU_API npu_status npu_launch_run(npu_launch *launch, const uint32_t grid[3], const npu_arg *args,
                                  size_t arg_count);

/*
 * Starts a run, and returns without waiting. The launch is then pending until a wait has given its
 * status; for several runs at once, create several launches. Meanwhile leave its tensors alone.
 * NPU_BAD_INPUT: as above, or it is already pending. Every other failure comes from the wait.
 */
NPU_API npu_status npu_launch_submit(npu_launch *launch, const uint32_t grid[3],
                                     const npu_arg *args, size_t arg_count);

/*
 * Gives the status of a pending launch, or NPU_PENDING if it has not ended within `timeout_ms`,
 * which may be 0, or negative for no limit. NPU_BAD_INPUT: the launch is not pending.
 */
NPU_API npu_status npu_launch_wait(npu_launch *launch, int timeout_ms);

/*
 * The same for whichever pending launch ended first, of those that no thread is waiting for. With
 * NPU_PENDING, which comes at once if there are none, `out_launch` is NULL.
 */
NPU_API npu_status npu_wait_any(npu_client *client, int timeout_ms, npu_launch **out_launch);

/*
 * A descriptor for poll() or epoll, which belongs to the client. It is readable whenever
 * npu_wait_any() would give a launch or a failure, and now and then when it would not.
 */
NPU_API npu_status npu_poll_fd(npu_client *client, int *out_fd);

/*
 * Asks for a queued or running launch to end as NPU_CANCELLED, and returns at once. Once the wait
 * has given that, nothing writes to its tensors. It does nothing to a launch that has ended.
 */
NPU_API void npu_launch_cancel(npu_launch *launch);

/* The simulated time of the latest run, in microseconds; 0 unless it ran to its end. */
NPU_API double npu_launch_device_us(const npu_launch *launch);

/* How many times as long as the average core in use the busiest one worked; 0 likewise. */
NPU_API double npu_launch_imbalance(const npu_launch *launch);

/*
 * For each load and store of the kernel, the bytes that it moved or the range that it covered,
 * whichever is less, all added up; 0 likewise. Other tiles for the same job mostly give the same.
 */
NPU_API uint64_t npu_launch_touched_bytes(const npu_launch *launch);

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
NPU_API npu_finding_kind npu_launch_finding_kind(const npu_launch *launch, size_t index);

/* The part of the simulated time, up to 1, that following a finding would save; 0 if unknown. */
NPU_API double npu_launch_finding_share(const npu_launch *launch, size_t index);

/*
 * The latest run's attempts, from 0: none if no answer came, and more than one after a deadlock.
 * The options are those that the daemon added, as in "inject_barrier_all=true multibuffer=false",
 * or "". Past the last attempt, these give NULL and NPU_BAD_INPUT.
 */
NPU_API size_t npu_launch_attempt_count(const npu_launch *launch);
NPU_API const char *npu_launch_attempt_options(const npu_launch *launch, size_t index);
NPU_API npu_status npu_launch_attempt_status(const npu_launch *launch, size_t index);

/* ---- Profiles (docs/guides/profile-and-tune.md) ---- */

/* With true, each run starts with nothing in L2. By default it finds what the last launch left. */
NPU_API void npu_launch_set_cold_l2(npu_launch *launch, bool is_cold);

/* With true, a run leaves L2 as it was, and so changes no later launch's time. */
NPU_API void npu_launch_set_keep_l2(npu_launch *launch, bool keeps);

typedef enum npu_profiling {
    NPU_PROFILE_IF_CHOSEN = 0, /* by an `npuctl profile` that runs this program; the default */
    NPU_PROFILE_ALWAYS = 1,    /* for npu_profile_add() */
    NPU_PROFILE_NEVER = 2,     /* as for the trials of a tuner */
} npu_profiling;

NPU_API void npu_launch_set_profiling(npu_launch *launch, npu_profiling profiling);

/* A profile is for one thread at a time, and may outlive its launches and their client. */
NPU_API npu_status npu_profile_create(npu_profile **out_profile);
NPU_API void npu_profile_free(npu_profile *profile);

/*
 * Adds a launch's latest run. `step` is for the column "Step Id", or negative for none.
 * NPU_BAD_INPUT: that run was not profiled, had no programs, or did not reach its end.
 */
NPU_API npu_status npu_profile_add(npu_profile *profile, const npu_launch *launch, int64_t step);

/* Work that is no launch, such as a library's operator, with the time that it is thought to take.
 */
typedef struct npu_estimate {
    const char *name;
    double device_us;
    unsigned device_id; /* in the daemon's pool */
    bool is_on_cube;
} npu_estimate;

/* Adds a row that is marked as estimated. NPU_BAD_INPUT: its time is not finite and above 0. */
NPU_API npu_status npu_profile_add_estimate(npu_profile *profile, const npu_estimate *estimate,
                                            int64_t step);

/*
 * Makes `folder`, whole or not at all, with kernel_details.csv, op_statistic.csv and
 * trace_view.json. NPU_BAD_INPUT: it cannot be made, or already has files.
 */
NPU_API npu_status npu_profile_write(const npu_profile *profile, const char *folder);

/* ---- Traces (docs/guides/find-a-wrong-value.md) ---- */

/*
 * A trace keeps a copy of what its runs read, and answers a question by running them again. It
 * knows memory by its address, so keep their tensors allocated. Free it before its client, and
 * once no launch is set to it. Questions are for one thread at a time, while no traced run is
 * pending. Each may fail as a compile or a run does.
 */
NPU_API npu_status npu_trace_create(npu_client *client, npu_trace **out_trace);
NPU_API void npu_trace_free(npu_trace *trace);

/*
 * Adds later runs to `trace`, whether they end well or in a fault; NULL, the default, is none. A
 * traced run is NPU_BAD_INPUT while a launch that was submitted to its stream is pending.
 */
NPU_API void npu_launch_set_trace(npu_launch *launch, npu_trace *trace);

/* As npu_launch_set_stop_check(), for the waits of questions. */
NPU_API void npu_trace_set_stop_check(npu_trace *trace, npu_stop_check *should_stop, void *context);

/* Runs are numbered from 0, in the order in which they ended. */
NPU_API size_t npu_trace_run_count(const npu_trace *trace);
#define NPU_ALL_RUNS SIZE_MAX

/*
 * Variables have the names that the IR's locations give. A front end that knows better gives the
 * same IR again, with a probe for each assignment. It holds for all the runs of that run's kernel.
 * NPU_BAD_INPUT: no such run.
 */
NPU_API npu_status npu_trace_set_probed_ir(npu_trace *trace, size_t run, const char *ir,
                                           size_t ir_size);

typedef enum npu_event_kind {
    /* `text` is "variable" or "function.variable", and `data` has its elements. */
    NPU_EVENT_ASSIGNMENT = 0,
    NPU_EVENT_PARAMETER = 1,
    NPU_EVENT_LOCAL = 2,      /* as the next breakpoint finds it */
    NPU_EVENT_BREAKPOINT = 3, /* `text` is that of its probe */
    /* `data` has two uint64_t: the element's bits after the write, and those of the lane given. */
    NPU_EVENT_STORE = 6,
    NPU_EVENT_ATOMIC = 7,
    NPU_EVENT_NONFINITE = 9, /* `data` has the element, and `text` its operands */
} npu_event_kind;

/* Something that a program did. Later versions may add members at the end. */
typedef struct npu_event {
    npu_event_kind kind;
    uint32_t program[3];
    size_t run;
    const char *kernel, *source, *text;
    const char *type; /* MLIR's name for the type of the elements */
    bool is_unsigned, is_pointer;
    size_t rank;
    const uint32_t *shape;
    const void *data;
    size_t size;        /* of the data, in bytes */
    unsigned sub_block; /* 1 for a variable of the second vector core */
} npu_event;

/* What the latest question found, from 0; NULL past the last. It lasts until the next question. */
NPU_API const npu_event *npu_trace_event(const npu_trace *trace, size_t index);

/* Every write of an element of 1 to 8 bytes, in order. NPU_BAD_INPUT: no run had that memory. */
NPU_API npu_status npu_trace_find_writes(npu_trace *trace, const void *element, size_t size);

/* The first op that made a NaN or an infinity from finite operands, if there is one. */
NPU_API npu_status npu_trace_find_nonfinite(npu_trace *trace);

/*
 * Each assignment to a variable by one program, in one run or in NPU_ALL_RUNS. NPU_BAD_INPUT: no
 * such run, program or name; the message lists what there is.
 */
NPU_API npu_status npu_trace_find_values(npu_trace *trace, size_t run, const char *name,
                                         const uint32_t program[3]);

/* The breakpoints that a program reached; with NULL, the first program that reached any. */
NPU_API npu_status npu_trace_find_breakpoints(npu_trace *trace, size_t run,
                                              const uint32_t program[3]);

/*
 * For each of `count` elements from `start` on, gives 0 if no run wrote it. Else it gives 1 + the
 * number of the last program that did, which is x + grid[0] * (y + grid[1] * z). NPU_BAD_INPUT: no
 * run had that memory, or the size is no power of two.
 */
NPU_API npu_status npu_trace_map_writers(npu_trace *trace, const void *start, size_t element_size,
                                         size_t count, uint32_t *out_writers);

/*
 * Lines of text that follow an element of this type, such as "f32", back to the inputs that it came
 * from. They last until the next question. NPU_BAD_INPUT: no run had that memory, or no such type.
 */
NPU_API npu_status npu_trace_explain(npu_trace *trace, const void *element, const char *type,
                                     const char **out_text);

/* ---- The daemon's state ---- */

/*
 * Fetches "status" or "cache", which have one row; or "devices", "jobs", "own_jobs", "users",
 * "toolchains" or "cache_entries". Later daemons may add tables and columns. NPU_BAD_INPUT: no such
 * table.
 */
NPU_API npu_status npu_table_fetch(npu_client *client, const char *name, npu_table **out_table);
NPU_API void npu_table_free(npu_table *table);

/* Both count from 0; past the last, these give NULL or false. A table without rows has no columns.
 */
NPU_API size_t npu_table_row_count(const npu_table *table);
NPU_API size_t npu_table_column_count(const npu_table *table);
NPU_API const char *npu_table_column_name(const npu_table *table, size_t column);
NPU_API bool npu_table_column_is_number(const npu_table *table, size_t column);

/*
 * A value, by the name of its column; NULL if it is unknown, or hidden from this user. A number is
 * in decimal. A kernel's name is another program's text, unescaped.
 */
NPU_API const char *npu_table_value(const npu_table *table, size_t row, const char *column_name);

/*
 * These take the ids in the tables. Anyone may cancel their own jobs and clear their own entries;
 * the rest is NPU_REFUSED except to administrators. NPU_BAD_INPUT: no such job or device.
 * A drained device finishes what it has accepted, and refuses new launches.
 */
NPU_API npu_status npu_cancel_job(npu_client *client, uint64_t job_id);
NPU_API npu_status npu_set_device_drained(npu_client *client, unsigned device_id, bool is_drained);
NPU_API npu_status npu_clear_cache(npu_client *client, bool of_all_users);

#ifdef __cplusplus
}
#endif

#endif
