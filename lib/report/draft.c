#include "report/draft.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
    MAX_OPEN_FOLDERS = 8
};

static void note(struct draft *draft, int failure)
{
    if (!draft->failure)
        draft->failure = failure;
}

/* Makes each folder that ends at a slash, from position `from` on. */
static void make_folders(struct draft *draft, struct buffer *path, size_t from)
{
    note(draft, path->failed ? ENOMEM : 0);
    for (size_t at = MAX_OF(from, 1); !draft->failure && at < path->size; at++) {
        if (path->data[at] != '/')
            continue;
        path->data[at] = '\0';
        if (mkdir(path->data, ACCESSPERMS) != 0 && errno != EEXIST)
            note(draft, errno);
        path->data[at] = '/';
    }
}

/* Not mkdtemp(), whose folder would ignore the umask. */
static void make_hidden_folder(struct draft *draft)
{
    for (unsigned attempt = 0; !draft->failure; attempt++) {
        file_name_draft(&draft->hidden, buffer_text(&draft->target), attempt);
        if (draft->hidden.failed)
            note(draft, ENOMEM);
        else if (mkdir(draft->hidden.data, ACCESSPERMS) == 0)
            return;
        else if (errno != EEXIST)
            note(draft, errno);
    }
    buffer_clear(&draft->hidden);
}

void draft_begin(struct draft *draft, const char *path)
{
    size_t length = strlen(path);
    sigset_t all;

    *draft = (struct draft){.locale = newlocale(LC_ALL_MASK, "C", NULL)};
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &draft->signals);
    draft->callers_locale = uselocale(draft->locale);
    note(draft, draft->locale ? 0 : ENOMEM);

    while (length > 1 && path[length - 1] == '/')
        length--;
    buffer_append(&draft->target, path, length);
    make_folders(draft, &draft->target, 0);
    make_hidden_folder(draft);
}

static void write_file(struct draft *draft)
{
    FILE *file = fopen(draft->path.data, "wbxe");

    if (!file) {
        note(draft, errno);
        return;
    }
    if (fwrite(buffer_text(&draft->text), 1, draft->text.size, file) != draft->text.size)
        note(draft, errno);
    if (fclose(file) != 0)
        note(draft, errno);
}

void draft_save(struct draft *draft, const char *format, ...)
{
    struct buffer *path = &draft->path;
    va_list args;

    buffer_clear(path);
    buffer_printf(path, "%s/%s", buffer_text(&draft->hidden), buffer_text(&draft->within));
    va_start(args, format);
    buffer_vprintf(path, format, args);
    va_end(args);

    note(draft, draft->text.failed || draft->within.failed ? ENOMEM : 0);
    make_folders(draft, path, draft->hidden.size + 1);
    if (!draft->failure && path->data[path->size - 1] != '/')
        write_file(draft);
    buffer_clear(&draft->text);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts;
    (void)kind;
    (void)walk;
    return remove(path);
}

enum status draft_end(struct draft *draft, enum status status, struct error *error)
{
    if (status == STATUS_OK && !draft->failure &&
        rename(draft->hidden.data, draft->target.data) != 0)
        note(draft, errno);
    if (status == STATUS_OK && draft->failure)
        status = error_set(error, STATUS_BAD_INPUT, "cannot write %s: %s",
                           buffer_text(&draft->target), strerror(draft->failure));
    if (status != STATUS_OK && draft->hidden.size)
        nftw(draft->hidden.data, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);

    struct buffer *buffers[] = {&draft->text, &draft->within, &draft->target, &draft->hidden,
                                &draft->path};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(buffers[i]);
    uselocale(draft->callers_locale);
    if (draft->locale)
        freelocale(draft->locale);
    pthread_sigmask(SIG_SETMASK, &draft->signals, NULL);
    return status;
}
