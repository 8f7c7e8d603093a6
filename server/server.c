#include "server/server.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "server/client.h"
#include "wire/address.h"

static const int stop_signal_numbers[] = {SIGTERM, SIGINT};

void server_stop(struct server *server)
{
    if (server->is_stopping)
        return;
    server->is_stopping = true;

    /* From here on, a second signal ends the daemon at once. */
    for (size_t i = 0; i < COUNT_OF(server->stop_signals); i++)
        uv_close((uv_handle_t *)&server->stop_signals[i], NULL);
    listener_close(&server->listener);
    while (!list_is_empty(&server->clients))
        client_close(CONTAINER_OF(server->clients.next, struct client, in_server));
    pool_close(&server->pool);
}

static void on_stop_signal(uv_signal_t *handle, int signal_number)
{
    log_info("stopping on SIG%s", sigabbrev_np(signal_number));
    server_stop(handle->data);
}

static void watch_signals(struct server *server)
{
    /* A closed log or a limit on file size is a failed write, not the end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(server->stop_signals); i++) {
        uv_signal_init(server->loop, &server->stop_signals[i]);
        server->stop_signals[i].data = server;
        uv_signal_start(&server->stop_signals[i], on_stop_signal, stop_signal_numbers[i]);
    }
}

static void on_accept(struct listener *listener, int socket_fd)
{
    struct error error;

    if (client_open(CONTAINER_OF(listener, struct server, listener), socket_fd, &error) !=
        STATUS_OK)
        log_warning("%s", error.message);
}

static enum status start_serving(struct server *server, struct error *error)
{
    const char *path = server->settings->socket;

    TRY(soc_catalog_add_builtin(&server->socs, error));
    if (server->is_private) {
        fcntl(INHERITED_SOCKET_FD, F_SETFD, FD_CLOEXEC);
        return client_open(server, INHERITED_SOCKET_FD, error);
    }
    if (strcmp(path, SYSTEM_SOCKET_PATH) == 0)
        mkdir(SYSTEM_SOCKET_FOLDER, 0755);
    TRY(listener_open(&server->listener, server->loop, path, on_accept, error));
    log_info("version %s is listening on %s", PACKAGE_VERSION, path);
    return STATUS_OK;
}

enum status server_run(const struct settings *settings, bool is_private, struct error *error)
{
    struct server server = {.loop = uv_default_loop(),
                            .settings = settings,
                            .is_private = is_private,
                            .started = uv_hrtime()};
    struct disk_cache disk = {settings->cache_dir, settings->cache_disk_mib << 20};

    if (!server.loop)
        return error_set(error, STATUS_UNAVAILABLE, "cannot create an event loop");
    list_init(&server.clients);
    cache_init(&server.cache, server.loop, settings->cache_memory_mib << 20, disk);
    pool_init(&server.pool, server.loop, settings->workers, settings->threads);
    watch_signals(&server);

    enum status status = start_serving(&server, error);
    if (status != STATUS_OK)
        server_stop(&server);
    uv_run(server.loop, UV_RUN_DEFAULT);

    cache_release(&server.cache);
    soc_catalog_release(&server.socs);
    if (uv_loop_close(server.loop) != 0 && status == STATUS_OK)
        return error_set(error, STATUS_UNAVAILABLE, "the event loop ended with a handle open");
    return status;
}
