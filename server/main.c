/* npud's command line. */
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "server/server.h"
#include "server/worker/worker.h"
#include "wire/address.h"

static const char usage[] =
    "Usage: npud [--config FILE] [--socket PATH] [--cache-dir DIR]\n"
    "\n"
    "Compiles Triton kernels and runs them on simulated Ascend NPUs, for any number of clients.\n"
    "Runs in the foreground until SIGTERM or SIGINT.\n"
    "\n"
    "  --config FILE    read settings from a YAML file\n"
    "  --socket PATH    listen here (default: " SYSTEM_SOCKET_PATH ")\n"
    "  --cache-dir DIR  keep compiled kernels here (default: ~/.cache/npud)\n"
    "  --help           show this text\n"
    "  --version        show the version\n"
    "\n"
    "Example:\n"
    "  npud --socket /tmp/npud.sock &\n"
    "  NPUD_SOCKET=/tmp/npud.sock npuctl run job.yaml\n";

struct command_line {
    enum {
        ACTION_SERVE,
        ACTION_SERVE_PRIVATELY, /* how libnpuclient starts it */
        ACTION_WORK,            /* how it starts its workers */
        ACTION_HELP,
        ACTION_VERSION,
    } action;
    const char *config, *socket, *cache_dir, *worker_threads;
};

static enum status parse_command_line(int argc, char **argv, struct command_line *line,
                                      struct error *error)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'},    {"socket", required_argument, NULL, 's'},
        {"cache-dir", required_argument, NULL, 'd'}, {"private", no_argument, NULL, 'p'},
        {"worker", required_argument, NULL, 'w'},    {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},         {0},
    };

    while (optind < argc) {
        const char *word = argv[optind];

        switch (getopt_long(argc, argv, "+:h", options, NULL)) {
        case 'c':
            line->config = optarg;
            break;
        case 's':
            line->socket = optarg;
            break;
        case 'd':
            line->cache_dir = optarg;
            break;
        case 'p':
            line->action = ACTION_SERVE_PRIVATELY;
            break;
        case 'w':
            line->action = ACTION_WORK;
            line->worker_threads = optarg;
            break;
        case 'h':
            line->action = ACTION_HELP;
            break;
        case 'v':
            line->action = ACTION_VERSION;
            break;
        case ':':
            return error_set(error, STATUS_BAD_INPUT, "%s needs a value", word);
        default:
            return error_set(error, STATUS_BAD_INPUT, "unknown argument '%s'; try --help", word);
        }
    }
    return STATUS_OK;
}

static void prepare_descriptors(void)
{
    struct rlimit limit;

    /* Otherwise a client's socket could become standard error. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
    /* Each client takes one, and another for each of its regions. */
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static enum status serve(const struct command_line *line, struct error *error)
{
    bool is_private = line->action == ACTION_SERVE_PRIVATELY;
    struct settings settings;

    prepare_descriptors();
    /* A private daemon writes to its client's terminal, and tells the client all that matters. */
    if (is_private)
        log_set_level(LOG_LEVEL_ERROR);

    enum status status = settings_load(&settings, line->config, error);
    if (line->socket)
        settings.socket = line->socket;
    if (line->cache_dir)
        settings.cache_dir = line->cache_dir;
    if (status == STATUS_OK)
        status = server_run(&settings, is_private, error);
    settings_release(&settings);
    return status;
}

static bool has_inherited_socket(void)
{
    struct stat file;

    return fstat(INHERITED_SOCKET_FD, &file) == 0 && S_ISSOCK(file.st_mode);
}

static int fail(const struct error *error)
{
    log_error("%s", error->message);
    return status_exit_code(error->status);
}

int main(int argc, char **argv)
{
    struct command_line line = {.action = ACTION_SERVE};
    struct error error;

    if (parse_command_line(argc, argv, &line, &error) != STATUS_OK)
        return fail(&error);
    if ((line.action == ACTION_SERVE_PRIVATELY || line.action == ACTION_WORK) &&
        !has_inherited_socket()) {
        error_set(&error, STATUS_BAD_INPUT, "--private and --worker are for npud's own use");
        return fail(&error);
    }

    switch (line.action) {
    case ACTION_HELP:
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    case ACTION_VERSION:
        printf("npud %s (protocol %d)\n", PACKAGE_VERSION, PROTOCOL_VERSION);
        return EXIT_SUCCESS;
    case ACTION_WORK:
        return worker_main(line.worker_threads);
    default:
        return serve(&line, &error) == STATUS_OK ? EXIT_SUCCESS : fail(&error);
    }
}
