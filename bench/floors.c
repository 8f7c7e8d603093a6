/*
 * floors add COUNT REPEAT THREADS
 * floors round-trip REPEAT
 *
 * What this machine can do with no simulator in the way. Prints a time in milliseconds.
 */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "wire/region_file.h"

enum {
    MAX_THREADS = 1024
};

struct share {
    pthread_t thread;
    const float *x, *y;
    float *out;
    size_t count;
};

static void require(bool is_done, const char *what)
{
    if (!is_done) {
        perror(what);
        exit(EXIT_FAILURE); /* NOLINT(concurrency-mt-unsafe) */
    }
}

/* The same kind of memory as a client's tensors. */
static float *new_tensor(size_t count)
{
    size_t size = count * sizeof(float);
    struct error error;
    int fd;

    require(region_file_create(size, &fd, &error) == STATUS_OK, "memfd_create");
    void *start = region_file_map(fd, size);
    require(start != MAP_FAILED, "mmap");
    close(fd);
    region_file_use_huge_pages(start, size);
    return memset(start, 0x3f, size);
}

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
add(float *restrict out, const float *restrict x, const float *restrict y, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = x[i] + y[i];
}

static void *add_share(void *argument)
{
    const struct share *share = argument;

    add(share->out, share->x, share->y, share->count);
    return NULL;
}

static double time_add(size_t count, size_t repeat, size_t threads)
{
    static struct share shares[MAX_THREADS];
    float *x = new_tensor(count), *y = new_tensor(count), *out = new_tensor(count);
    double fastest = INFINITY;

    for (size_t i = 0; i < threads; i++) {
        size_t first = count * i / threads, end = count * (i + 1) / threads;
        shares[i] = (struct share){
            .x = x + first, .y = y + first, .out = out + first, .count = end - first};
    }
    while (repeat--) {
        double start = clock_now_ms();
        for (size_t i = 1; i < threads; i++)
            require(pthread_create(&shares[i].thread, NULL, add_share, &shares[i]) == 0, "thread");
        add_share(shares);
        for (size_t i = 1; i < threads; i++)
            pthread_join(shares[i].thread, NULL);
        fastest = fmin(fastest, clock_now_ms() - start);
    }
    return fastest;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median, since the fastest depends on both ends happening to share a core. */
static double time_round_trip(size_t repeat)
{
    double *times = calloc(repeat, sizeof *times);
    char byte = 0;
    int ends[2];

    require(times && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "socketpair");
    pid_t echo = fork();
    require(echo >= 0, "fork");
    close(ends[echo == 0]);
    if (echo == 0) {
        while (read(ends[0], &byte, 1) == 1 && write(ends[0], &byte, 1) == 1)
            continue;
        _exit(EXIT_SUCCESS);
    }
    for (size_t i = 0; i < repeat; i++) {
        double start = clock_now_ms();
        require(write(ends[1], &byte, 1) == 1 && read(ends[1], &byte, 1) == 1, "echo");
        times[i] = clock_now_ms() - start;
    }
    close(ends[1]);
    waitpid(echo, NULL, 0);
    qsort(times, repeat, sizeof *times, compare_times);

    double median = times[repeat / 2];
    free(times);
    return median;
}

static size_t number(const char *text)
{
    return MAX_OF(strtoul(text, NULL, 10), 1);
}

int main(int argc, char **argv)
{
    if (argc == 5 && strcmp(argv[1], "add") == 0) {
        printf("%g\n",
               time_add(number(argv[2]), number(argv[3]), MIN_OF(number(argv[4]), MAX_THREADS)));
    } else if (argc == 3 && strcmp(argv[1], "round-trip") == 0) {
        printf("%g\n", time_round_trip(number(argv[2])));
    } else {
        (void)fputs("Usage: floors add COUNT REPEAT THREADS\n       floors round-trip REPEAT\n",
                    stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
