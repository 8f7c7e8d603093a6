#include "server/requests/survey.h"

#include <stdlib.h>
#include <string.h>

#include "server/requests/table.h"
#include "wire/message.h"

enum {
    SHOWN_KEY_DIGITS = 16
};

struct survey {
    struct job job;
    struct list in_server;
    enum survey_kind kind;
    bool of_all_users;
    uid_t asker;

    /* Off the loop, only these are touched. */
    uv_work_t work;
    struct disk_cache disk;
    struct buffer files; /* of struct disk_entry; when listing, sorted by key */
    struct table table;
};

static bool concerns(const struct survey *survey, const Wire__Artifact *artifact)
{
    return survey->of_all_users || (artifact && artifact->owner == survey->asker);
}

static void add_entry(struct table *table, const struct digest *key, const Wire__Artifact *artifact,
                      const struct disk_entry *file)
{
    char hex[DIGEST_HEX_SIZE];

    digest_to_hex(key, hex);
    hex[SHOWN_KEY_DIGITS] = '\0';
    const struct cell cells[] = {
        {"key", .text = hex},
        {"uid", .number = artifact->owner},
        {"soc", .text = artifact->soc},
        {"bytes", .number = wire__artifact__get_packed_size(artifact)},
        {"on_disk", .text = file ? "yes" : "no"},
        {"cure", .text = artifact->cure ? artifact->cure->options : ""},
        {"kernel", .text = artifact->summary ? artifact->summary->name : ""},
    };
    table_add_row(table, cells, COUNT_OF(cells));
}

/* ---- On disk ---- */

/* A disk entry starts with its key. */
static int by_key(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

static size_t file_count(const struct survey *survey)
{
    return survey->files.size / sizeof(struct disk_entry);
}

static void visit_file(struct survey *survey, const struct disk_entry *file)
{
    bool needs_contents = survey->kind == SURVEY_LIST || !survey->of_all_users;
    Wire__Artifact *artifact = needs_contents ? disk_cache_peek(&survey->disk, &file->key) : NULL;

    if (concerns(survey, artifact) && survey->kind == SURVEY_CLEAR)
        disk_cache_remove(&survey->disk, &file->key);
    else if (concerns(survey, artifact) && artifact)
        add_entry(&survey->table, &file->key, artifact, file);
    message_free(artifact);
}

static void survey_disk(uv_work_t *work)
{
    struct survey *survey = CONTAINER_OF(work, struct survey, work);

    if (survey->disk.folder)
        disk_cache_list(&survey->disk, &survey->files);
    if (survey->kind == SURVEY_COUNT || file_count(survey) == 0)
        return;

    struct disk_entry *files = (void *)survey->files.data;
    qsort(files, file_count(survey), sizeof *files, by_key);
    for (size_t i = 0; i < file_count(survey); i++)
        visit_file(survey, &files[i]);
}

/* ---- In memory ---- */

static void add_totals(struct survey *survey, const struct server *server)
{
    const struct disk_entry *files = (const void *)survey->files.data;
    uint64_t disk_bytes = 0;

    for (size_t i = 0; i < file_count(survey); i++)
        disk_bytes += files[i].size;
    const struct cell cells[] = {
        {"hits", .number = server->builder.hits},
        {"misses", .number = server->builder.misses},
        {"memory_entries", .number = server->cache.count},
        {"memory_bytes", .number = server->cache.size},
        {"memory_limit_bytes", .number = server->cache.limit},
        {"disk_entries", .number = file_count(survey)},
        {"disk_bytes", .number = disk_bytes},
        {"disk_limit_bytes", .number = survey->disk.limit},
    };
    table_add_row(&survey->table, cells, COUNT_OF(cells));
}

static bool is_on_disk(const struct survey *survey, const struct digest *key)
{
    return file_count(survey) > 0 &&
           bsearch(key, survey->files.data, file_count(survey), sizeof(struct disk_entry), by_key);
}

static void survey_memory(struct survey *survey, struct cache *cache)
{
    for (struct list *at = cache->by_use.next, *next; at != &cache->by_use; at = next) {
        struct cache_entry *entry = CONTAINER_OF(at, struct cache_entry, by_use);

        next = at->next;
        if (!concerns(survey, entry->artifact))
            continue;
        if (survey->kind == SURVEY_CLEAR)
            cache_evict(cache, entry);
        else if (!is_on_disk(survey, &entry->key))
            add_entry(&survey->table, &entry->key, entry->artifact, NULL);
    }
}

/* ---- Taking turns ---- */

static void start_first(struct server *server);

static void send_to_back(struct list *surveys, uid_t asker)
{
    const struct list *last = surveys->prev;

    for (struct list *at = surveys->next, *next; at != surveys; at = next) {
        next = at == last ? surveys : at->next;
        if (CONTAINER_OF(at, struct survey, in_server)->asker == asker) {
            list_remove(at);
            list_append(surveys, at);
        }
    }
}

static void count_clear(const struct survey *survey, struct list *users)
{
    FOR_EACH_ITEM(user, users, struct user, in_server)
        user->cache_clears += survey->of_all_users || user->uid == survey->asker;
}

static void after_disk(uv_work_t *work, int result)
{
    struct survey *survey = CONTAINER_OF(work, struct survey, work);
    struct server *server = survey->job.client->server;
    Wire__Reply reply = WIRE__REPLY__INIT;
    struct error error;
    Wire__Table wire;

    (void)result;
    if (survey->kind == SURVEY_COUNT)
        add_totals(survey, server);
    else
        survey_memory(survey, &server->cache);
    if (survey->kind == SURVEY_CLEAR)
        count_clear(survey, &server->users);
    list_remove(&survey->in_server);
    send_to_back(&server->surveys, survey->asker);

    struct table table = survey->table;
    table.failed |= survey->files.failed;
    buffer_release(&survey->files);
    reply.table = &wire;
    if (table_to_wire(&table, &wire, &error) == STATUS_OK)
        job_reply(&survey->job, &reply);
    else
        job_fail(&survey->job, &error);
    table_release(&table);
    start_first(server);
}

static void start_first(struct server *server)
{
    if (list_is_empty(&server->surveys))
        return;

    struct survey *survey = CONTAINER_OF(server->surveys.next, struct survey, in_server);
    survey->disk = server->cache.disk;
    uv_queue_work(server->loop, &survey->work, survey_disk, after_disk);
}

static void cancel(struct job *job)
{
    struct survey *survey = CONTAINER_OF(job, struct survey, job);
    struct error error;

    if (job->client->server->surveys.next == &survey->in_server)
        return;
    list_remove(&survey->in_server);
    error_cancelled(&error);
    job_fail(job, &error);
}

enum status survey_begin(const struct call *call, enum survey_kind kind, bool of_all_users,
                         struct error *error)
{
    static const struct job_type type = {.name = "cache", .cancel = cancel};
    struct server *server = call->client->server;
    struct survey *survey = job_create(call, &type, sizeof *survey, error);

    if (!survey)
        return error->status;
    survey->kind = kind;
    survey->of_all_users = of_all_users;
    survey->asker = call->client->user->uid;
    list_append(&server->surveys, &survey->in_server);
    if (server->surveys.next == &survey->in_server)
        start_first(server);
    return STATUS_OK;
}
