#include "server/cache/key.h"

#include <link.h>
#include <string.h>

#include "base/checked.h"

struct bytes {
    const void *start;
    size_t size;
};

static void search_notes(const char *notes, size_t size, size_t alignment, struct bytes *out_id)
{
    for (size_t at = 0; range_fits(at, sizeof(ElfW(Nhdr)), size);) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t name_at = at + sizeof *note;
        size_t value_at = align_up(name_at + note->n_namesz, alignment);

        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            *out_id = (struct bytes){notes + value_at, note->n_descsz};
        at = align_up(value_at + note->n_descsz, alignment);
    }
}

static int search_program(struct dl_phdr_info *program, size_t info_size, void *out_id)
{
    (void)info_size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];

        if (segment->p_type == PT_NOTE) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
            const char *notes = (const char *)(program->dlpi_addr + segment->p_vaddr);

            search_notes(notes, segment->p_memsz, MAX_OF(segment->p_align, 4), out_id);
        }
    }
    return 1; /* the program comes first, and its libraries are of no interest */
}

/* The linker's hash of this program, and so of the compiler that its workers run. */
static struct bytes build_identity(void)
{
    struct bytes id = {0};

    dl_iterate_phdr(search_program, &id);
    return id;
}

enum status cache_key(const struct key_parts *parts, struct digest *out_key, struct error *error)
{
    struct bytes build = build_identity();
    struct buffer chip = {0}, options = {0};
    struct hasher hasher;

    if (build.size == 0)
        return error_set(error, STATUS_REFUSED, "npud was linked without --build-id");
    soc_describe(parts->soc, &chip);
    options_describe(parts->options, &options);

    hasher_start(&hasher);
    hasher_add(&hasher, build.start, build.size);
    hasher_add(&hasher, &parts->uid, sizeof parts->uid);
    hasher_add(&hasher, chip.data, chip.size);
    hasher_add(&hasher, options.data, options.size);
    hasher_add(&hasher, parts->ir, parts->ir_size);
    *out_key = hasher_finish(&hasher);

    bool failed = chip.failed || options.failed;
    buffer_release(&chip);
    buffer_release(&options);
    return failed ? error_out_of_memory(error) : STATUS_OK;
}
