/* The header of a .npy file: a Python dictionary behind a magic string, a version and a length. */
#pragma once

#include <stdio.h>

#include "client/npuctl/tensor/tensor.h"

/* NumPy's name for an element type, such as "<f4". */
struct npy_type {
    char order; /* '<', '>', or '|' and '=' for the host's */
    char kind;  /* 'f', 'i', 'u', 'b' for bool, 'V' for bytes without meaning, ... */
    size_t size;
};

struct npy_header {
    struct npy_type type;
    bool fortran_order;
    struct shape shape;
};

/* Reads versions 1 to 3, and leaves `file` at the data. Messages continue the file's name. */
MUST_USE enum status npy_header_read(FILE *file, struct npy_header *out_header,
                                     struct error *error);

/* Appends version 1 to an empty buffer. */
void npy_header_write(const struct npy_header *header, struct buffer *bytes);
