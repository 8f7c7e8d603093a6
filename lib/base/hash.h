/* A cryptographic hash (BLAKE2b) of a list of fields. Different lists never hash alike. */
#pragma once

#include <sodium.h>
#include <stddef.h>

enum {
    DIGEST_SIZE = 32,
    DIGEST_HEX_SIZE = 2 * DIGEST_SIZE + 1,
};

struct digest {
    unsigned char bytes[DIGEST_SIZE];
};

struct hasher {
    crypto_generichash_state state;
};

void hasher_start(struct hasher *hasher);
void hasher_add(struct hasher *hasher, const void *field, size_t size);
struct digest hasher_finish(struct hasher *hasher);

void digest_to_hex(const struct digest *digest, char out_hex[DIGEST_HEX_SIZE]);
