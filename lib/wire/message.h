/* Unpacking messages from a peer that is not trusted, and carrying errors in them. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "proto/npud.pb-c.h"

/* Returns NULL if the bytes are malformed, or would take far more memory than their size. */
void *message_unpack(const ProtobufCMessageDescriptor *type, const void *bytes, size_t size);

/* The same, and says how much memory the message takes. */
void *message_unpack_measured(const ProtobufCMessageDescriptor *type, const void *bytes,
                              size_t size, size_t *out_memory);

/* Frees a message that was unpacked, or a sub-message taken out of one. NULL is ignored. */
void message_free(void *message);

/* The result borrows the error's text. */
Wire__Failure failure_from_error(struct error *error);

/* No failure, which is NULL, gives STATUS_OK and leaves `error` alone. */
enum status failure_to_error(const Wire__Failure *failure, struct error *error);
