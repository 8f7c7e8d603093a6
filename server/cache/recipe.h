/* What a client asked to have compiled. It counts against its user's buffers while it lasts. */
#pragma once

#include "base/hash.h"
#include "proto/npud.pb-c.h"
#include "server/extra_options.h"
#include "server/users.h"
#include "soc/soc.h"
#include "wire/protocol.h"

struct recipe {
    unsigned references;
    struct user *user;
    const struct soc *soc;
    Wire__Compile *wire;
    struct extra_options defaults; /* which the client's own override */
    size_t size;
    struct digest ir_digest; /* set by recipe_hash() */
};

/* Takes the message, which takes `size` bytes, on failure too. NULL if memory ran out. */
struct recipe *recipe_create(struct user *user, const struct soc *soc, Wire__Compile *wire,
                             size_t size);
struct recipe *recipe_ref(struct recipe *recipe);
void recipe_unref(struct recipe *recipe); /* NULL is ignored */

/* Takes a millisecond for each MiB of IR, and may run on any thread. */
void recipe_hash(struct recipe *recipe);

/* The message for a worker, which borrows from the recipe. */
struct compile_order {
    Wire__Compile wire;
    struct extra_options defaults, extra;
    char *options[MAX_OPTIONS + sizeof(struct extra_options)];
};

void recipe_make_order(const struct recipe *recipe, const struct extra_options *extra,
                       struct compile_order *out_order);

/* A bad option is STATUS_BAD_INPUT. */
MUST_USE enum status recipe_key(const struct recipe *recipe, const struct extra_options *extra,
                                struct digest *out_key, struct error *error);
