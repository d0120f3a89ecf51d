#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/doors/net/network.h"
#include "src/doors/steps/recorder.h"
#include "src/tools/cli/commands.h"
#include "src/tools/cli/options.h"
#include "src/tools/http/door.h"

static const char usage[] =
    "Usage: scanlab serve [OPTION]...\n"
    "Serves HBase's clients until SIGTERM or Ctrl-C. When ready it prints its "
    "addresses as one line of JSON.\n"
    "Port 0 picks a free one. There is no authentication.\n"
    "\n"
    "  --port N          HBase's native protocol; by default 16020\n"
    "  --servers N       the number of region servers, each with a port of its own; by default 1\n"
    "  --zk-port N       a read-only ZooKeeper, for clients that look there first\n"
    "  --thrift-port N   HBase's Thrift 1 service\n"
    "  --control-port N  scenario steps in, answers out\n"
    "  --http-port N     a live page of the server, /jmx and /prometheus\n"
    "  --bind ADDRESS    listen there instead of on 127.0.0.1\n"
    "  --record FILE     save what clients do as a scenario, with its answers\n"
    "\n" SL_SERVER_OPTIONS_HELP;

static const char *const door_names[] = {[SL_DOOR_RPC] = "rpc",
                                         [SL_DOOR_ZOOKEEPER] = "zookeeper",
                                         [SL_DOOR_THRIFT] = "thrift",
                                         [SL_DOOR_CONTROL] = "control",
                                         "http"};

enum {
    DOOR_COUNT = SL_COUNT_OF(door_names),
    HTTP_DOOR = DOOR_COUNT - 1, /* the library does not have it */
    PATIENCE_SECONDS = 3,
};

typedef struct serve_options {
    const char *asked_ports[DOOR_COUNT]; /* NULL for one that stays closed */
    int ports[DOOR_COUNT];
    const char *address, *recording, *servers;
} serve_options;

static void print_address(const char *host, int port)
{
    bool ipv6 = strchr(host, ':');
    printf("\"%s%s%s:%d\"", ipv6 ? "[" : "", host, ipv6 ? "]" : "", port);
}

static void announce(sl_server *server, const serve_options *options)
{
    for (int door = 0; door < DOOR_COUNT; door++) {
        if (!options->asked_ports[door])
            continue;
        printf("%c\"%s\":", door == SL_DOOR_RPC ? '{' : ',', door_names[door]);
        print_address(options->address, options->ports[door]);
    }
    /* With one server the line holds only addresses, unless it was asked for. */
    bool lists_servers = options->servers || sl_server_port(server, 1) >= 0;
    for (int i = 0, port; lists_servers && (port = sl_server_port(server, i)) >= 0; i++) {
        fputs(i == 0 ? ",\"servers\":[" : ",", stdout);
        print_address(options->address, port);
    }
    puts(lists_servers ? "]}" : "}");
    fflush(stdout);
}

/* The ports come first, so that an earlier recording is not overwritten if a port is in use. */
static sl_status open_doors(sl_server *server, serve_options *options, FILE **recording, sl_error *err)
{
    sl_status status = sl_network_hold(server, true, err);
    for (int door = 0; door < DOOR_COUNT && status == SL_OK; door++)
        if (options->asked_ports[door])
            status = door == HTTP_DOOR ? sl_http_listen(server, options->address, &options->ports[door], err)
                                       : sl_listen(server, (sl_door)door, options->address,
                                                   options->ports[door], &options->ports[door], err);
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
        announce(server, options);
        sigwait(stops, &(int){0});
        /* Closing the ports interrupts a long step. If it goes on regardless, the process is ended. */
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

static int run(void *context, sl_arguments *arguments)
{
    serve_options *options = context;
    for (int door = 0; door < DOOR_COUNT; door++)
        if (options->asked_ports[door] &&
            sl_cli_read_port(usage, options->asked_ports[door], &options->ports[door]) != SL_EXIT_OK)
            return SL_EXIT_USAGE;
    char *end = NULL;
    long servers = options->servers ? strtol(options->servers, &end, 10) : 1;
    if (servers < 1 || servers > SL_MOST_SERVERS || (end && *end))
        return sl_cli_misuse(usage, "--servers takes a number from 1 to %d, not \"%s\"", SL_MOST_SERVERS,
                             options->servers);
    if (options->servers && !sl_settings_set(&arguments->settings, &arguments->arena,
                                             sl_text("scanlab.servers"), sl_text(options->servers)))
        return sl_cli_fail("out of memory");
    if (arguments->count > 0)
        return sl_cli_misuse(usage, "serve takes only options, not %s", arguments->operands[0]);
    if (options->recording && sl_cli_check_recording(options->recording) != SL_EXIT_OK)
        return SL_EXIT_FAILURE;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    sl_server *server = NULL;
    int exit_status = sl_cli_open_server(arguments, &server);
    if (exit_status == SL_EXIT_OK)
        exit_status = serve(server, options, &stops);
    sl_server_close(server);
    return exit_status;
}

int sl_cli_serve(int argc, char **argv)
{
    serve_options options = {.asked_ports[SL_DOOR_RPC] = "16020", .address = "127.0.0.1"};
    const sl_option known[] = {{"port", .value = &options.asked_ports[SL_DOOR_RPC]},
                               {"zk-port", .value = &options.asked_ports[SL_DOOR_ZOOKEEPER]},
                               {"thrift-port", .value = &options.asked_ports[SL_DOOR_THRIFT]},
                               {"control-port", .value = &options.asked_ports[SL_DOOR_CONTROL]},
                               {"http-port", .value = &options.asked_ports[HTTP_DOOR]},
                               {"servers", .value = &options.servers},
                               {"bind", .value = &options.address},
                               {"record", .value = &options.recording},
                               {0}};
    return sl_cli_run(&(sl_command){usage, known, run, &options, .has_server_options = true}, argc, argv);
}
