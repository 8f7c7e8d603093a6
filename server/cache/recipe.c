#include "server/cache/recipe.h"

#include <stdlib.h>

#include "server/cache/key.h"
#include "wire/message.h"

struct recipe *recipe_create(struct user *user, const struct soc *soc, Wire__Compile *wire,
                             size_t size)
{
    struct recipe *recipe = malloc(sizeof *recipe);

    if (!recipe) {
        message_free(wire);
        return NULL;
    }
    *recipe =
        (struct recipe){.references = 1, .user = user, .soc = soc, .wire = wire, .size = size};
    user->buffer_bytes += size;
    return recipe;
}

struct recipe *recipe_ref(struct recipe *recipe)
{
    recipe->references++;
    return recipe;
}

void recipe_unref(struct recipe *recipe)
{
    if (!recipe || --recipe->references > 0)
        return;
    recipe->user->buffer_bytes -= recipe->size;
    message_free(recipe->wire);
    free(recipe);
}

void recipe_hash(struct recipe *recipe)
{
    struct hasher hasher;

    hasher_start(&hasher);
    hasher_add(&hasher, recipe->wire->ir.data, recipe->wire->ir.len);
    recipe->ir_digest = hasher_finish(&hasher);
}

static void add_words(Wire__Compile *wire, struct extra_options *words)
{
    for (char *rest = words->text, *word; (word = extra_options_next(&rest));)
        wire->options[wire->n_options++] = word;
}

/* Of two options with one name, the later counts. */
void recipe_make_order(const struct recipe *recipe, const struct extra_options *extra,
                       struct compile_order *out_order)
{
    Wire__Compile *wire = &out_order->wire;

    *wire = *recipe->wire;
    wire->options = out_order->options;
    wire->n_options = 0;
    out_order->defaults = recipe->defaults;
    out_order->extra = *extra;

    add_words(wire, &out_order->defaults);
    for (size_t i = 0; i < recipe->wire->n_options; i++)
        wire->options[wire->n_options++] = recipe->wire->options[i];
    add_words(wire, &out_order->extra);
}

enum status recipe_key(const struct recipe *recipe, const struct extra_options *extra,
                       struct digest *out_key, struct error *error)
{
    struct options options = {0};
    struct key_parts parts = {.ir = &recipe->ir_digest,
                              .ir_size = sizeof recipe->ir_digest,
                              .soc = recipe->soc,
                              .options = &options,
                              .uid = recipe->user->uid};
    enum status status = STATUS_OK;
    struct compile_order order;

    recipe_make_order(recipe, extra, &order);
    for (size_t i = 0; status == STATUS_OK && i < order.wire.n_options; i++)
        status = options_assign(&options, order.wire.options[i], error);
    if (status == STATUS_OK)
        status = cache_key(&parts, out_key, error);
    options_release(&options);
    return status;
}
