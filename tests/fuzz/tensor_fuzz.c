/* The tensor readers. The first byte chooses the format and the element type. */
#include <string.h>

#include "client/npuctl/tensor/tensor_file.h"
#include "tests/fuzz/fuzz.h"

/* What was read must survive being written and read again. */
static void check_round_trip(const struct tensor_file *file, const struct tensor *tensor,
                             struct arena *arena)
{
    struct tensor again;
    struct error error;

    if (tensor_files_write(&(struct saved_tensor){file->path, file->parameter, *tensor}, 1, arena,
                           &error) != STATUS_OK)
        return;
    REQUIRE(tensor_file_read(file, tensor->dtype, arena, &again, &error) == STATUS_OK);
    REQUIRE(shape_equal(&again.shape, &tensor->shape));
    REQUIRE(tensor->count == 0 || memcmp(again.data, tensor->data, tensor_bytes(tensor)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"x.npy", "x.safetensors", "x.bin"};
    struct arena arena = {.limit = 64 << 20}; /* far more than any input has data for */
    struct tensor tensor;
    struct error error;

    if (size == 0)
        return 0;
    struct tensor_file file = {
        .path = scratch_file(names[data[0] % COUNT_OF(names)], data + 1, size - 1),
        .parameter = "x"};
    if (tensor_file_read(&file, data[0] / COUNT_OF(names) % DTYPE_COUNT, &arena, &tensor, &error) ==
        STATUS_OK) {
        REQUIRE(tensor_bytes(&tensor) < size);
        check_round_trip(&file, &tensor, &arena);
    }
    REQUIRE(!arena.has_run_out);
    arena_release(&arena);
    return 0;
}
