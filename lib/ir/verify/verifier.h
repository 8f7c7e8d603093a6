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
void require_rank(struct subject subject, const struct type *type, unsigned lowest,
                  unsigned highest);
void require_operand_count(struct subject subject, size_t count);
/* Requires that the values from `first` on have just the given types. */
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

/* extensions.c: the same, for an EXTENSION */
void verify_extension(struct subject subject);
/* Checks the lists of a slice of `whole`, which are tiles. */
void check_slice(struct subject subject, const struct type *whole, const struct type *part);

/* cores.c: the same, for flags and buffers */
void verify_core_op(struct subject subject);
