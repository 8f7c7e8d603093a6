/* What the parts of the verifier share. */
#pragma once

#include "ir/accessors.h"

/* The op that is being checked. */
struct subject {
    struct context *context;
    struct op *op;
};

/* signatures.c */
noreturn void reject(struct subject subject, const char *format, ...) PRINTF_LIKE(2, 3);
void require_type(struct subject subject, const char *what, const struct type *found,
                  const struct type *wanted);
void require_shape(struct subject subject, const char *what, const struct type *found,
                   const struct shape *wanted);
/* Requires that `count` values, from `first` on, have the given types. */
void require_types(struct subject subject, const char *what, const struct values *values,
                   size_t first, const struct types *wanted);
const struct attr *require_attr(struct subject subject, const char *name, enum attr_kind kind);
int64_t require_integer(struct subject subject, const char *name, int64_t lowest, int64_t highest);
/* `signature` is written as in the op table. */
void verify_signature(struct subject subject, const char *signature);
/* Checks all that the op's row in the op table says. */
void verify_against_table(struct subject subject);

/* rules.c: what holds for one op alone */
void verify_own_rule(struct subject subject);
