/* A long test run opens a server for each test, and must not slowly run out of anything. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/hardening/visits.h"
#include "tests/support/inside.h"

enum {
    SERVERS = 1000,
    WARM_UP = 4 * VISITS, /* libuv keeps a pipe for the whole process */
    SMALLEST_ALLOCATION = 32,
};

static size_t count_matches(const char *directory, const char *pattern)
{
    char path[300];
    snprintf(path, sizeof path, "%s/%s", directory, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* Also what the libraries hold. Only glibc tells it. Under a sanitizer it is 0, and that looks for leaks
 * instead. */
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
#include <malloc.h>
static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#else
#define heap_in_use() ((size_t)0)
#endif

static void use_a_server(const char *directory, const visit *planned)
{
    sl_error err;
    faulty_env counting;
    sl_server *server;
    int ports[DOORS];
    faulty_env_init(&counting);
    assert_ok(sl_server_open_with(&counting.env, NULL, NULL, &server, &err));
    furnish(server);
    assert_int_equal(count_matches(directory, "*/*"), 1);
    assert_ok(open_every_door(server, ports, &err));
    sl_buffer reply = exchange(ports[planned->door], sl_buffer_bytes(&planned->requests));
    assert_true(holds(&reply, planned->last_words));
    sl_buffer_free(&reply);
    sl_server_close(server);
    assert_int_equal(counting.live_allocations, 0);
    /* Now, because the next server would tidy up after this one. */
    assert_int_equal(count_matches(directory, "*/*"), 0);
}

static void a_thousand_servers_leave_no_memory_descriptors_or_files(void **state)
{
    (void)state;
    scratch_dir dir = scratch_dir_make();
    assert_int_equal(setenv("TMPDIR", dir.path, true), 0);
    visit visits[VISITS];
    plan_visits(visits);
    for (int i = 0; i < WARM_UP; i++)
        use_a_server(dir.path, &visits[i % VISITS]);
    size_t descriptors = count_matches("/dev/fd", "*"), heap = heap_in_use();
    for (int i = 0; i < SERVERS; i++)
        use_a_server(dir.path, &visits[i % VISITS]);
    assert_int_equal(count_matches("/dev/fd", "*"), descriptors);
    assert_in_range(heap_in_use(), 0, heap + (size_t)SERVERS * SMALLEST_ALLOCATION - 1);
    forget_visits(visits);
    scratch_dir_remove(&dir);
}

int main(int argc, char **argv)
{
    /* glibc counts the chunks in a thread's cache as in use, and how many there are depends on timing. */
    static const char no_cache[] = "glibc.malloc.tcache_count=0";
    const char *tunables = getenv("GLIBC_TUNABLES");
    if (argc > 0 && !(tunables && strstr(tunables, no_cache)) &&
        setenv("GLIBC_TUNABLES", no_cache, true) == 0)
        execv(argv[0], argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_servers_leave_no_memory_descriptors_or_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
