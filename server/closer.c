#include "server/closer.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/list.h"

enum {
    MAX_CLOSING_THREADS = 16
};

struct closing {
    struct list in_queue;
    int fd;
};

/* Not libuv's threads: the cache needs those, and the daemon waits for them before it exits. */
static struct {
    pthread_mutex_t lock;
    struct list queue;
    unsigned threads;
} closer = {PTHREAD_MUTEX_INITIALIZER, {&closer.queue, &closer.queue}, 0};

static void close_without_lingering(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){0}, sizeof(struct linger));
    close(fd);
}

static void *empty_queue(void *unused)
{
    pthread_mutex_lock(&closer.lock);
    for (struct list *link; (link = list_take_first(&closer.queue));) {
        struct closing *closing = CONTAINER_OF(link, struct closing, in_queue);
        int fd = closing->fd;

        free(closing);
        pthread_mutex_unlock(&closer.lock);
        close_without_lingering(fd);
        pthread_mutex_lock(&closer.lock);
    }
    closer.threads--;
    pthread_mutex_unlock(&closer.lock);
    return unused;
}

/* If no thread can be started, the descriptor waits for one that a later call starts. */
void closer_take(int fd)
{
    struct closing *closing = malloc(sizeof *closing);
    pthread_t thread;

    if (!closing) {
        close_without_lingering(fd);
        return;
    }
    closing->fd = fd;
    pthread_mutex_lock(&closer.lock);
    list_append(&closer.queue, &closing->in_queue);
    if (closer.threads < MAX_CLOSING_THREADS &&
        pthread_create(&thread, NULL, empty_queue, NULL) == 0) {
        pthread_detach(thread);
        closer.threads++;
    }
    pthread_mutex_unlock(&closer.lock);
}
