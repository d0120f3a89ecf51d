/* What the tests of snapshots share. */
#ifndef TESTS_SNAPSHOTS_SNAPSHOTS_H
#define TESTS_SNAPSHOTS_SNAPSHOTS_H

#include <stdlib.h>

#include "tests/support/sandbox.h"

/* Expects a variable `sl_error err`. */
#define assert_refused(call, expected, part) \
    do {                                     \
        assert_status(call, expected);       \
        assert_contains(err.message, part);  \
    } while (0)

/* A line of sh in the sandbox, which has to succeed. Gives its output. */
#define shell(box, ...) (assert_int_equal(sandbox_run(box, __VA_ARGS__), 0), text_of((box)->out))

/* On the sandbox's directory "d". `setting` may be NULL. */
static inline sl_server *open_directory(const sandbox *box, const char *setting)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open_directory(sandbox_path(box, "d").text, (const char *[]){setting, NULL}, &server,
                                       &err));
    return server;
}

/* Their names, each followed by a space. */
static inline sl_words snapshots_of(sl_server *server)
{
    sl_error err;
    char **names;
    sl_words all = {""};
    assert_ok(sl_list_snapshots(server, &names, &err));
    for (char **name = names; *name; name++)
        all = sl_say("%s%s ", all.text, *name);
    free(names);
    return all;
}

#endif
