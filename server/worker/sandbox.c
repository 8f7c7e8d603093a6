#include "server/worker/sandbox.h"

#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"

/* Names that this architecture lacks are skipped. */
static const char *const allowed_calls[] = {
    /* The daemon's socket, and the log. */
    "read",
    "write",
    "writev",
    "recvmsg",
    "sendmsg",
    "sendto",
    "poll",
    "ppoll",
    "close",
    /* Memory; see also add_rules(). qsort() asks sysinfo() how much there is. */
    "brk",
    "munmap",
    "mremap",
    "madvise",
    "sysinfo",
    "getrandom",
    /* Threads that exist, some of which may still be starting. */
    "futex",
    "sched_yield",
    "sched_getaffinity",
    "getcpu",
    "rseq",
    "set_robust_list",
    "gettid",
    "getpid",
    "exit",
    "exit_group",
    /* Time and signals, as abort() and SIGSTOP need them. */
    "clock_gettime",
    "clock_nanosleep",
    "nanosleep",
    "gettimeofday",
    "restart_syscall",
    "rt_sigaction",
    "rt_sigprocmask",
    "rt_sigreturn",
#ifdef __SANITIZE_ADDRESS__
    /* The sanitizers read /proc and debug symbols, and trace the threads to look for leaks. */
    "open",
    "openat",
    "stat",
    "fstat",
    "newfstatat",
    "readlink",
    "readlinkat",
    "lseek",
    "getdents",
    "getdents64",
    "clone",
    "ptrace",
    "wait4",
    "prctl",
    "getppid",
    "sigaltstack",
    "prlimit64",
    "getrlimit",
    "ioctl",
    "pipe",
    "pipe2",
    "fcntl",
#endif
};

/* malloc() looks in /proc and /sys now and then, and manages without. */
static const char *const failing_calls[] = {
#ifndef __SANITIZE_ADDRESS__
    "open",  "openat", "stat",      "fstat",      "newfstatat",
#endif
    "statx", "access", "faccessat", "faccessat2",
};

static void set_limit(int resource, uint64_t value)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) == 0 && value < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){value, value});
}

/* When the host runs out, the kernel should take a worker and not the daemon. */
static void volunteer_for_oom_killer(void)
{
    FILE *score = fopen("/proc/self/oom_score_adj", "we");

    if (score) {
        fputs("500", score);
        fclose(score);
    }
}

void sandbox_limit_memory(uint64_t bytes)
{
    volunteer_for_oom_killer();
#ifdef __SANITIZE_ADDRESS__
    (void)bytes; /* it would count the sanitizer's shadow memory */
#else
    struct buffer status = {0};
    struct error error;
    const char *in_use = file_read("/proc/self/status", 1 << 20, &status, &error) == STATUS_OK
                             ? strstr(buffer_text(&status), "VmData:")
                             : NULL;

    /* The threads' stacks are already there, and on a large host outweigh the rest. */
    set_limit(RLIMIT_DATA,
              bytes + (in_use ? strtoull(in_use + strlen("VmData:"), NULL, 10) << 10 : 0));
    buffer_release(&status);
#endif
}

static int add_calls(scmp_filter_ctx filter, uint32_t action, const char *const *names,
                     size_t count)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < count; i++) {
        int number = seccomp_syscall_resolve_name(names[i]);

        if (number >= 0)
            result = seccomp_rule_add(filter, action, number, 0);
    }
    return result;
}

/* Returns 0 or a negative errno. */
static int add_rules(scmp_filter_ctx filter)
{
    const struct {
        int call;
        struct scmp_arg_cmp condition;
    } rules[] = {
        {SCMP_SYS(mmap), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(mprotect), SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0)},
        {SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, getpid())},
    };
    int result = add_calls(filter, SCMP_ACT_ALLOW, allowed_calls, COUNT_OF(allowed_calls));

    for (size_t i = 0; result == 0 && i < COUNT_OF(rules); i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, rules[i].call, 1, rules[i].condition);
    return result
               ? result
               : add_calls(filter, SCMP_ACT_ERRNO(EACCES), failing_calls, COUNT_OF(failing_calls));
}

static int load_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);

    if (!filter)
        return -ENOMEM;
    int result = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    if (result == 0)
        result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    if (result == 0)
        result = add_rules(filter);
    if (result == 0)
        result = seccomp_load(filter);
    seccomp_release(filter);
    return result;
}

enum status sandbox_enter(const char **out_lack, struct error *error)
{
    enum {
        API_WITH_KILL_PROCESS = 3
    };

    /* It holds a user's tensors, which neither a core file nor another worker may show. */
    set_limit(RLIMIT_CORE, 0);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);

    if (seccomp_api_get() < API_WITH_KILL_PROCESS) {
        *out_lack = "this kernel or emulator does not offer seccomp filters";
        return STATUS_OK;
    }
    int result = load_filter();
    if (result != 0)
        return error_set(error, STATUS_REFUSED, "a worker cannot enter its sandbox: %s",
                         strerror(-result));
    return STATUS_OK;
}
