/*
 * Adds two vectors on a simulated NPU.
 *
 *     cc vector_add.c $(pkg-config --cflags --libs npuclient) && ./a.out
 */
#include <npuclient.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 1000,
    BLOCK = 256, /* elements for each program, as in the kernel */
};

/* What Triton makes of: i = program_id(0) * 256 + arange(0, 256); sum[i] = x[i] + y[i] if i < n */
static const char ttir[] =
    "module {\n"
    "  tt.func public @add(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %sum: !tt.ptr<f32>, %n: i32) {\n"
    "    %block = arith.constant 256 : i32\n"
    "    %program = tt.get_program_id x : i32\n"
    "    %first = arith.muli %program, %block : i32\n"
    "    %firsts = tt.splat %first : i32 -> tensor<256xi32>\n"
    "    %lanes = tt.make_range {end = 256 : i32, start = 0 : i32} : tensor<256xi32>\n"
    "    %i = arith.addi %firsts, %lanes : tensor<256xi32>\n"
    "    %ns = tt.splat %n : i32 -> tensor<256xi32>\n"
    "    %live = arith.cmpi slt, %i, %ns : tensor<256xi32>\n"
    "    %xs = tt.splat %x : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>\n"
    "    %ys = tt.splat %y : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>\n"
    "    %sums = tt.splat %sum : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>\n"
    "    %x_i = tt.addptr %xs, %i : tensor<256x!tt.ptr<f32>>, tensor<256xi32>\n"
    "    %y_i = tt.addptr %ys, %i : tensor<256x!tt.ptr<f32>>, tensor<256xi32>\n"
    "    %sum_i = tt.addptr %sums, %i : tensor<256x!tt.ptr<f32>>, tensor<256xi32>\n"
    "    %a = tt.load %x_i, %live : tensor<256x!tt.ptr<f32>>\n"
    "    %b = tt.load %y_i, %live : tensor<256x!tt.ptr<f32>>\n"
    "    %c = arith.addf %a, %b : tensor<256xf32>\n"
    "    tt.store %sum_i, %c, %live : tensor<256x!tt.ptr<f32>>\n"
    "    tt.return\n"
    "  }\n"
    "}\n";

static void check(npu_status status)
{
    if (status != NPU_OK) {
        fprintf(stderr, "%s: %s\n", npu_status_name(status), npu_error_message());
        exit(EXIT_FAILURE);
    }
}

static float *new_vector(npu_client *client)
{
    void *memory;

    check(npu_alloc(client, 0, COUNT * sizeof(float), &memory));
    return memory;
}

int main(void)
{
    npu_client *client;
    npu_kernel *kernel;
    npu_launch *launch;
    int wrong = 0;

    check(npu_connect(NULL, &client));
    check(npu_compile(client, ttir, sizeof ttir - 1, "add.ttir", NULL, NULL, &kernel));
    check(npu_launch_create(kernel, &launch));

    /* Device memory is shared with the daemon: there is nothing to copy in or out. */
    float *x = new_vector(client), *y = new_vector(client), *sum = new_vector(client);
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)i;
        y[i] = 0.5F * (float)(i + 1);
    }

    uint32_t grid[3] = {(COUNT + BLOCK - 1) / BLOCK, 1, 1};
    npu_arg args[] = {NPU_POINTER(x), NPU_POINTER(y), NPU_POINTER(sum), NPU_INT(COUNT)};
    check(npu_launch_run(launch, grid, args, sizeof args / sizeof args[0]));

    for (int i = 0; i < COUNT; i++)
        wrong += sum[i] != x[i] + y[i];
    printf("%s on %s (cache %s): ", npu_kernel_name(kernel), npu_kernel_soc(kernel),
           npu_kernel_cache_hit(kernel) ? "hit" : "miss");
    if (wrong)
        printf("%d of %d sums are wrong\n", wrong, COUNT);
    else
        printf("all %d sums are right\n", COUNT);

    npu_launch_free(launch);
    npu_kernel_free(kernel);
    npu_disconnect(client); /* frees the vectors too */
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
