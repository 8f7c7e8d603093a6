#include "exec/crew.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct crew {
    pthread_mutex_t lock;
    pthread_cond_t work_came, helper_left;
    crew_work *work; /* NULL when there is none to join */
    void *data;
    uint64_t round;
    unsigned busy, numbered, started;
    bool is_closing;
    pthread_t threads[];
};

static void *help(void *shared)
{
    struct crew *crew = shared;
    uint64_t last_round = 0;

    pthread_mutex_lock(&crew->lock);
    unsigned thread = ++crew->numbered;
    while (!crew->is_closing) {
        if (!crew->work || crew->round == last_round) {
            pthread_cond_wait(&crew->work_came, &crew->lock);
            continue;
        }
        crew_work *work = crew->work;
        last_round = crew->round;
        crew->busy++;
        pthread_mutex_unlock(&crew->lock);

        work(crew->data, thread);

        pthread_mutex_lock(&crew->lock);
        if (--crew->busy == 0)
            pthread_cond_signal(&crew->helper_left);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

enum status crew_create(unsigned helpers, struct crew **out_crew, struct error *error)
{
    struct crew *crew = calloc(1, sizeof *crew + helpers * sizeof *crew->threads);

    if (!crew)
        return error_out_of_memory(error);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->work_came, NULL);
    pthread_cond_init(&crew->helper_left, NULL);
    for (; crew->started < helpers; crew->started++) {
        int failure = pthread_create(&crew->threads[crew->started], NULL, help, crew);
        if (failure) {
            crew_destroy(crew);
            return error_set(error, STATUS_REFUSED, "cannot start %u threads: %s", helpers,
                             strerror(failure));
        }
    }
    *out_crew = crew;
    return STATUS_OK;
}

void crew_destroy(struct crew *crew)
{
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->is_closing = true;
    pthread_cond_broadcast(&crew->work_came);
    pthread_mutex_unlock(&crew->lock);
    for (unsigned i = 0; i < crew->started; i++)
        pthread_join(crew->threads[i], NULL);
    free(crew);
}

void crew_run(struct crew *crew, crew_work *work, void *data)
{
    pthread_mutex_lock(&crew->lock);
    crew->work = work;
    crew->data = data;
    crew->round++;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->work_came);

    work(data, 0);

    pthread_mutex_lock(&crew->lock);
    crew->work = NULL;
    while (crew->busy)
        pthread_cond_wait(&crew->helper_left, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
