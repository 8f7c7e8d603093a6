/* Prints all that another version relies on to talk to this one, a fact on each line. */
#include <stdio.h>

#include "base/error.h"
#include "proto/npud.pb-c.h"
#include "wire/protocol.h"

static const char *const scalar_names[] = {
    [PROTOBUF_C_TYPE_INT32] = "int32",       [PROTOBUF_C_TYPE_SINT32] = "sint32",
    [PROTOBUF_C_TYPE_SFIXED32] = "sfixed32", [PROTOBUF_C_TYPE_INT64] = "int64",
    [PROTOBUF_C_TYPE_SINT64] = "sint64",     [PROTOBUF_C_TYPE_SFIXED64] = "sfixed64",
    [PROTOBUF_C_TYPE_UINT32] = "uint32",     [PROTOBUF_C_TYPE_FIXED32] = "fixed32",
    [PROTOBUF_C_TYPE_UINT64] = "uint64",     [PROTOBUF_C_TYPE_FIXED64] = "fixed64",
    [PROTOBUF_C_TYPE_FLOAT] = "float",       [PROTOBUF_C_TYPE_DOUBLE] = "double",
    [PROTOBUF_C_TYPE_BOOL] = "bool",         [PROTOBUF_C_TYPE_STRING] = "string",
    [PROTOBUF_C_TYPE_BYTES] = "bytes",
};

static const char *list_enum(const ProtobufCEnumDescriptor *type)
{
    for (unsigned i = 0; i < type->n_values; i++)
        printf("enum %s %d %s\n", type->short_name, type->values[i].value, type->values[i].name);
    return type->short_name;
}

/* No message contains itself, so this ends. */
static const char *list_message(const ProtobufCMessageDescriptor *message)
{
    for (unsigned i = 0; i < message->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->fields[i];
        const char *type;

        if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            type = list_message(field->descriptor);
        else if (field->type == PROTOBUF_C_TYPE_ENUM)
            type = list_enum(field->descriptor);
        else
            type = scalar_names[field->type];
        printf("field %s %u %s %s%s\n", message->short_name, field->id, field->name, type,
               field->label == PROTOBUF_C_LABEL_REPEATED ? "[]" : "");
    }
    return message->short_name;
}

int main(void)
{
    printf("version %d\n", PROTOCOL_VERSION);
    for (int status = 0; status < STATUS_COUNT; status++)
        printf("status %d %s\n", status, status_name(status));
    list_message(&wire__request__descriptor);
    list_message(&wire__reply__descriptor);
    return 0;
}
