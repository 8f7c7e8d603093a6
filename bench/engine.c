/*
 * engine JOB.yaml REPEAT THREADS
 *
 * Runs a job in this process, by turns with the model of the chip and without. Prints the fastest
 * launch of each kind in milliseconds, and the KiB by which they raised the process's peak memory.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/inputs.h"
#include "chip/chip.h"

struct engine {
    struct inputs inputs;
    struct executor *executor;
    struct executable *executable;
    struct chip *chip;
    struct chip_kernel *kernel;
    struct l2_contents l2;
};

static enum status set_up(struct engine *engine, const char *job, unsigned threads,
                          struct error *error)
{
    const struct compiled_kernel *compiled = &engine->inputs.kernel;

    TRY(inputs_read(&engine->inputs, job, error));
    TRY(executor_create(&(struct executor_settings){threads, getenv("NPUD_ISA")}, &engine->executor,
                        error));
    TRY(executable_load(engine->executor, compiled->blob, compiled->blob_size, &engine->executable,
                        error));
    TRY(chip_create(engine->executor, &engine->chip, error));
    return chip_kernel_load(engine->chip, compiled->blob, compiled->blob_size, &engine->kernel,
                            error);
}

static enum status launch(struct engine *engine, bool has_model, double *fastest,
                          struct error *error)
{
    const struct launch *wanted = &engine->inputs.launch;
    struct chip_report report;

    inputs_fill(&engine->inputs);
    double start = clock_now_ms();
    TRY(has_model
            ? chip_run(engine->chip, engine->kernel, wanted, &engine->l2, &report, error)
            : executor_run(engine->executor, engine->executable, wanted, &report.launch, error));
    *fastest = fmin(*fastest, clock_now_ms() - start);
    return STATUS_OK;
}

static long resident_kib(void)
{
    char line[100] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "re");

    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    (void)strtol(line, &rest, 10);
    return strtol(rest, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

static enum status measure(struct engine *engine, long repeat, struct error *error)
{
    double with_model = INFINITY, without = INFINITY;
    struct rusage usage;

    inputs_fill(&engine->inputs);
    long before = resident_kib();
    while (repeat-- > 0) {
        TRY(launch(engine, true, &with_model, error));
        TRY(launch(engine, false, &without, error));
    }
    getrusage(RUSAGE_SELF, &usage);
    printf("%g %g %ld\n", with_model, without, usage.ru_maxrss - before);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    static struct engine engine;
    struct error error;

    if (argc != 4) {
        (void)fputs("Usage: engine JOB.yaml REPEAT THREADS\n", stderr);
        return EXIT_FAILURE;
    }
    enum status status = set_up(&engine, argv[1], (unsigned)strtoul(argv[3], NULL, 10), &error);
    if (status == STATUS_OK)
        status = measure(&engine, strtol(argv[2], NULL, 10), &error);
    if (status != STATUS_OK)
        (void)fprintf(stderr, "engine: %s\n", error.message);

    chip_kernel_free(engine.kernel);
    chip_destroy(engine.chip);
    executable_free(engine.executable);
    executor_destroy(engine.executor);
    inputs_release(&engine.inputs);
    return status == STATUS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
