#include "tests/engine/generator.h"

#include <stdio.h>

int64_t pick(struct generator *generator, int64_t lowest, int64_t highest)
{
    return random_between(&generator->state, lowest, highest);
}

const char *tile_of(const struct shape *shape, const char *element)
{
    static char texts[16][100];
    static size_t next;
    char *text = texts[next++ % COUNT_OF(texts)];
    int length = sprintf(text, "tensor<");

    for (unsigned axis = 0; axis < shape->rank; axis++)
        length += sprintf(text + length, "%ux", shape->extent[axis]);
    sprintf(text + length, "%s>", element);
    return text;
}

const char *integers(const struct generator *generator, int bits)
{
    char element[16];

    sprintf(element, "i%d", bits);
    return tile_of(&generator->shape, element);
}

struct term write_op(struct generator *generator, int bits, const char *format, ...)
{
    va_list args;

    buffer_printf(&generator->ir, "%%%d = ", generator->next_value);
    va_start(args, format);
    buffer_vprintf(&generator->ir, format, args);
    va_end(args);
    buffer_puts(&generator->ir, "\n");
    return (struct term){generator->next_value++, bits};
}

struct term resize(struct generator *generator, struct term term, int bits)
{
    const char *cast = bits < term.bits ? "trunci" : pick(generator, 0, 3) ? "extsi" : "extui";

    if (bits == term.bits)
        return term;
    return write_op(generator, bits, "arith.%s %%%d : %s to %s", cast, term.id,
                    integers(generator, term.bits), integers(generator, bits));
}

struct term range_along(struct generator *generator, unsigned axis)
{
    struct shape line = {1, {generator->shape.extent[axis]}}, upright = generator->shape;
    int start = (int)pick(generator, 0, 2);

    for (unsigned other = 0; other < upright.rank; other++)
        upright.extent[other] = other == axis ? line.extent[0] : 1;
    struct term term =
        write_op(generator, 32, "tt.make_range {start = %d : i32, end = %u : i32} : %s", start,
                 start + line.extent[0], tile_of(&line, "i32"));
    term = write_op(generator, 32, "tt.reshape %%%d : %s -> %s", term.id, tile_of(&line, "i32"),
                    tile_of(&upright, "i32"));
    return write_op(generator, 32, "tt.broadcast %%%d : %s -> %s", term.id,
                    tile_of(&upright, "i32"), integers(generator, 32));
}

struct term binary(struct generator *generator, const char *op, struct term a, struct term b)
{
    return write_op(generator, a.bits, "arith.%s %%%d, %%%d : %s", op, a.id, b.id,
                    integers(generator, a.bits));
}

int random_width(struct generator *generator)
{
    static const int widths[] = {8, 16, 32, 32, 32, 32, 64, 64};

    return widths[pick(generator, 0, COUNT_OF(widths) - 1)];
}

void assert_paths_agree(struct generator *generator, uint64_t seed, const char *fast_messages,
                        const char *general_messages, bool has_same_memory)
{
    if (has_same_memory && strcmp(fast_messages, general_messages) == 0)
        return;
    fputs(buffer_text(&generator->ir), stderr);
    ck_abort_msg("seed %lu: '%s' and '%s'", seed, fast_messages, general_messages);
}
