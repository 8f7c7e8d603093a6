/* MLIR's tokens. A lexer is a plain value: copy it to look ahead, or to come back later. */
#pragma once

#include "ir/context.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,        /* arith.addi, f32 */
    TOKEN_VALUE,       /* %name */
    TOKEN_LABEL,       /* ^bb1 */
    TOKEN_ALIAS,       /* #loc3, and the #1 that picks a result */
    TOKEN_DIALECT,     /* !tt.ptr */
    TOKEN_SYMBOL,      /* @name, @"name" */
    TOKEN_STRING,      /* with its quotes */
    TOKEN_INTEGER,     /* decimal or hexadecimal, without a sign */
    TOKEN_FLOAT,       /* without a sign */
    TOKEN_PUNCTUATION, /* "->", or any other one character */
};

struct token {
    enum token_kind kind;
    const char *text;
    size_t length;
    struct origin origin;
};

struct lexer {
    struct context *context;
    const char *cursor, *end, *line_start;
    uint32_t line;
    struct token token; /* the next one to be taken */
};

void lexer_start(struct lexer *lexer, struct context *context, const char *text, size_t size);

/* Returns the current token, and reads the one after it. */
struct token lexer_next(struct lexer *lexer);

/* Takes only the first `length` bytes of the current token, as "4x8xf32" needs. */
void lexer_split(struct lexer *lexer, size_t length);

/* The contents of a string or a symbol, with escapes resolved. */
const char *token_string(struct context *context, struct token token, size_t *out_length);

static inline bool token_is(struct token token, const char *text)
{
    return token.length == __builtin_strlen(text) &&
           __builtin_memcmp(token.text, text, token.length) == 0;
}

/* The value of a hexadecimal digit, or -1. */
int hex_digit(char digit);
