/* Attributes: the constants that an op carries. They never change, so ops may share them. */
#pragma once

#include "ir/type.h"

enum attr_kind {
    ATTR_UNIT,
    ATTR_NUMBER,    /* `bits` of `type`; a splat, if that is a tile */
    ATTR_DENSE,     /* `length` bytes at `text`: the elements of `type` */
    ATTR_STRING,    /* `length` bytes at `text` */
    ATTR_SYMBOL,    /* the same */
    ATTR_LIST,      /* `items` */
    ATTR_SIGNATURE, /* `inputs` and `outputs` */
    ATTR_OPAQUE,    /* anything else, as its `text` */
};

struct attr {
    enum attr_kind kind;
    const char *name;
    const struct attr *next; /* in the op's list, or among `items` */
    const struct type *type;
    uint64_t bits;
    const char *text;
    size_t length;
    const struct attr *items;
    struct types inputs, outputs;
};

const struct attr *attr_find(const struct attr *list, const char *name);

bool attr_is_integer(const struct attr *attr);

/* An integer attribute's value. True is 1. */
int64_t attr_integer(const struct attr *attr);

struct attr *attr_new_integer(struct context *context, int64_t integer);
