#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/doors/net/network.h"
#include "src/doors/steps/recorder.h"
#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"

static const char usage[] = "Usage: scanlab serve [OPTION]...\n"
                            "Serves HBase's clients until SIGTERM or Ctrl-C. When ready it prints its "
                            "addresses as one line of JSON.\n"
                            "Port 0 picks a free one. There is no authentication.\n"
                            "\n"
                            "  --port N          HBase's native protocol; by default 16020\n"
                            "  --zk-port N       a read-only ZooKeeper, for clients that look there first\n"
                            "  --thrift-port N   HBase's Thrift 1 service\n"
                            "  --control-port N  scenario steps in, answers out\n"
                            "  --bind ADDRESS    listen there instead of on 127.0.0.1\n"
                            "  --record FILE     save what clients do as a scenario, with its answers\n"
                            "\n" SL_SERVER_OPTIONS_HELP;

static const char *const door_names[] = {[SL_DOOR_RPC] = "rpc",
                                         [SL_DOOR_ZOOKEEPER] = "zookeeper",
                                         [SL_DOOR_THRIFT] = "thrift",
                                         [SL_DOOR_CONTROL] = "control"};

enum {
    DOOR_COUNT = SL_COUNT_OF(door_names),
    CLOSED = -1,
    PATIENCE_SECONDS = 3,
    FIRST_PORT_OPTION = SL_FIRST_OWN_OPTION,
    BIND = FIRST_PORT_OPTION + DOOR_COUNT,
    RECORD,
};

typedef struct serve_options {
    sl_server_options server;
    int ports[DOOR_COUNT];
    const char *address, *recording;
    bool help;
} serve_options;

static int take_option(serve_options *options, int option, char **argv)
{
    if (option >= FIRST_PORT_OPTION && option < BIND) {
        char *end;
        long port = strtol(optarg, &end, 10);
        if (end == optarg || *end || port < 0 || port > UINT16_MAX)
            return sl_cli_misuse(usage, "a port is a number from 0 to 65535, not \"%s\"", optarg);
        options->ports[option - FIRST_PORT_OPTION] = (int)port;
    } else if (option == BIND) {
        options->address = optarg;
    } else if (option == RECORD) {
        options->recording = optarg;
    } else if (option == 'h') {
        options->help = true;
    } else {
        return sl_server_options_take(&options->server, option, argv, usage);
    }
    return SL_EXIT_OK;
}

static void announce(const serve_options *options)
{
    bool ipv6 = strchr(options->address, ':');
    for (int door = 0; door < DOOR_COUNT; door++)
        if (options->ports[door] != CLOSED)
            printf("%c\"%s\":\"%s%s%s:%d\"", door == SL_DOOR_RPC ? '{' : ',', door_names[door],
                   ipv6 ? "[" : "", options->address, ipv6 ? "]" : "", options->ports[door]);
    puts("}");
    fflush(stdout);
}

/* The ports come first, so that one which is in use costs nobody an earlier recording. */
static sl_status open_doors(sl_server *server, serve_options *options, FILE **recording, sl_error *err)
{
    sl_status status = sl_network_hold(server, true, err);
    for (int door = 0; door < DOOR_COUNT && status == SL_OK; door++)
        if (options->ports[door] != CLOSED)
            status = sl_listen(server, (sl_door)door, options->address, options->ports[door],
                               &options->ports[door], err);
    if (status == SL_OK && options->recording)
        status = (*recording = fopen(options->recording, "we"))
                     ? sl_recording_start(server, *recording, options->recording, err)
                     : sl_fail_system(err, errno, "cannot create", options->recording);
    return status == SL_OK ? sl_network_hold(server, false, err) : status;
}

static void give_up(int unused)
{
    (void)unused;
    _exit(SL_EXIT_FAILURE);
}

static int serve(sl_server *server, serve_options *options, const sigset_t *stops)
{
    sl_error err;
    FILE *recording = NULL;
    int exit_status =
        open_doors(server, options, &recording, &err) == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s", err.message);
    if (exit_status == SL_EXIT_OK) {
        announce(options);
        sigwait(stops, &(int){0});
        /* Shutting the doors interrupts a long step. One that does not heed that is ended with the process.
         */
        signal(SIGALRM, give_up);
        alarm(PATIENCE_SECONDS);
    }
    sl_network_shut(server);
    alarm(0);
    if (recording && sl_recording_end(server, &err) != SL_OK)
        exit_status = sl_cli_fail("%s", err.message);
    if (recording)
        fclose(recording);
    return exit_status;
}

static int open_and_serve(serve_options *options)
{
    if (options->recording && sl_cli_check_recording(options->recording) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    sl_server *server;
    int exit_status = sl_server_options_open(&options->server, &server);
    if (exit_status == SL_EXIT_OK)
        exit_status = serve(server, options, &stops);
    sl_server_close(server);
    return exit_status;
}

int sl_cli_serve(int argc, char **argv)
{
    static const struct option known[] = {
        {"port", required_argument, NULL, FIRST_PORT_OPTION + SL_DOOR_RPC},
        {"zk-port", required_argument, NULL, FIRST_PORT_OPTION + SL_DOOR_ZOOKEEPER},
        {"thrift-port", required_argument, NULL, FIRST_PORT_OPTION + SL_DOOR_THRIFT},
        {"control-port", required_argument, NULL, FIRST_PORT_OPTION + SL_DOOR_CONTROL},
        {"bind", required_argument, NULL, BIND},
        {"record", required_argument, NULL, RECORD},
        {"help", no_argument, NULL, 'h'},
        SL_SERVER_LONG_OPTIONS,
        {0}};
    serve_options options = {
        .server = SL_NO_SERVER_OPTIONS, .ports = {16020, CLOSED, CLOSED, CLOSED}, .address = "127.0.0.1"};
    int exit_status = SL_EXIT_OK;
    for (int option; exit_status == SL_EXIT_OK &&
                     (option = getopt_long(argc, argv, ":h" SL_SERVER_SHORT_OPTIONS, known, NULL)) != -1;)
        exit_status = take_option(&options, option, argv);
    if (exit_status == SL_EXIT_OK && options.help)
        fputs(usage, stdout);
    else if (exit_status == SL_EXIT_OK)
        exit_status = optind == argc ? open_and_serve(&options)
                                     : sl_cli_misuse(usage, "serve takes only options, not %s", argv[optind]);
    sl_server_options_free(&options.server);
    return exit_status;
}
