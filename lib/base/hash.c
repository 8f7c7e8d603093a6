#include "base/hash.h"

#include <endian.h>
#include <pthread.h>
#include <stdint.h>

static void choose_implementation(void)
{
    /* Should this fail, libsodium keeps its portable code, which gives the same hashes. */
    int ignored = sodium_init();

    (void)ignored;
}

void hasher_start(struct hasher *hasher)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_implementation);
    crypto_generichash_init(&hasher->state, NULL, 0, DIGEST_SIZE);
}

void hasher_add(struct hasher *hasher, const void *field, size_t size)
{
    /* The prefix tells ("ab", "c") from ("a", "bc"). */
    uint64_t prefix = htole64(size);

    crypto_generichash_update(&hasher->state, (const unsigned char *)&prefix, sizeof prefix);
    if (size)
        crypto_generichash_update(&hasher->state, field, size);
}

struct digest hasher_finish(struct hasher *hasher)
{
    struct digest digest;

    crypto_generichash_final(&hasher->state, digest.bytes, DIGEST_SIZE);
    return digest;
}

void digest_to_hex(const struct digest *digest, char out_hex[DIGEST_HEX_SIZE])
{
    sodium_bin2hex(out_hex, DIGEST_HEX_SIZE, digest->bytes, DIGEST_SIZE);
}
