#include "ir/attr.h"

const struct attr *attr_find(const struct attr *list, const char *name)
{
    while (list && strcmp(list->name, name) != 0)
        list = list->next;
    return list;
}

bool attr_is_integer(const struct attr *attr)
{
    return attr && attr->kind == ATTR_NUMBER && type_is_integer(attr->type);
}

int64_t attr_integer(const struct attr *attr)
{
    enum dtype dtype = attr->type->dtype;

    return dtype == DTYPE_I1 ? (int64_t)attr->bits : dtype_to_signed(dtype, attr->bits);
}

struct attr *attr_new_integer(struct context *context, int64_t integer)
{
    struct attr *attr = NEW(context, struct attr);

    attr->kind = ATTR_NUMBER;
    attr->type = type_scalar(context, DTYPE_I64);
    attr->bits = (uint64_t)integer;
    return attr;
}
