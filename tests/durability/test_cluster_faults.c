/* Fails each allocation and each file operation in turn through splits, merges, snapshots and moves. */
#include <stdlib.h>

#include "tests/durability/sharing.h"

#define SPLIT_STEP "{'op':'split','table':'t','row':'r00000020'}"
#define PUT_STEP "{'op':'put','table':'t','row':'r00000021','cells':[['b:late',9,'v']]}"
#define SECOND_SERVER "{'op':'start_server'}"
#define OPEN_EXPORT "{'op':'open_snapshot','snapshot':'linked','folder':'" FIXTURES "/snapshots/export'}"

static const sharing_case other_cases[] = {
    {"move", {SECOND_SERVER}, "{'op':'move','table':'t','server':1}"},
    {"balance", {SPLIT_STEP, PUT_STEP, SECOND_SERVER}, "{'op':'balance'}"},
    {"stop of a server", {SPLIT_STEP, PUT_STEP, SECOND_SERVER}, "{'op':'stop_server','server':0}"},
    {"crash of a server",
     {SPLIT_STEP, PUT_STEP, SECOND_SERVER},
     "{'op':'stop_server','server':0,'crash':true}"},
    {"start of a server", {NULL}, SECOND_SERVER},
    {"opening of an export", {NULL}, OPEN_EXPORT},
    {"clone of an export", {OPEN_EXPORT}, "{'op':'clone_snapshot','table':'copy','snapshot':'linked'}"},
    {0},
};

typedef struct trial {
    sandbox *box;
    const sharing_case *which;
    bool of_memory;
    faulty_env faulty;
    sl_server *server;
    long nth;
} trial;

/* With a root directory, a snapshot is also exported there. */
static void reopen(trial *self, bool anew)
{
    sl_error err;
    sl_server_close(self->server);
    assert_int_equal(self->faulty.live_allocations, 0);
    sl_path path = sandbox_path(self->box, "d"), root = sandbox_path(self->box, "root");
    for (int i = 0; anew && i < 2; i++)
        sl_remove_tree(&self->faulty.env, i ? path.text : root.text, NULL, NULL);
    sl_setting settings[] = {{"hbase.catalogjanitor.interval", "0"}, {"hbase.rootdir", root.text}};
    assert_ok(sl_server_open_with(&self->faulty.env, path.text, &(sl_settings){settings, 2, 2}, &self->server,
                                  &err));
    if (anew)
        prepare_case(self->server, self->which, 30);
}

static void assert_contents(trial *self, const char *expected, const char *when)
{
    char *found = contents_of(self->box, self->server);
    if (strcmp(found, expected) != 0)
        fail_msg("%s, with %s %ld of the %s failing, there is:\n%.500s", when,
                 self->of_memory ? "allocation" : "file operation", self->nth, self->which->name, found);
    free(found);
}

static off_t manifest_size(const trial *self)
{
    struct stat about;
    assert_int_equal(stat(sandbox_path(self->box, "d/manifest").text, &about), 0);
    return about.st_size;
}

/* An attempt that has committed nothing is followed by the next on the same server, which shows that it has
 * left nothing behind either. Any other is finished, checked, and checked again in a new server. */
static void fail_each_call(trial *self)
{
    sl_error err;
    reopen(self, true);
    char *before = contents_of(self->box, self->server);
    assert_ok(run_quoted(self->server, &err, "%s", self->which->step));
    char *after = contents_of(self->box, self->server);
    reopen(self, true);
    self->nth = 0;
    for (bool fired = true; fired;) {
        off_t size = manifest_size(self);
        sl_clear_block_cache(self->server, "t", NULL, NULL);
        self->nth++;
        faulty_env_arm(&self->faulty, self->of_memory ? self->nth : 0, self->of_memory ? 0 : self->nth);
        sl_status status = run_quoted(self->server, &err, "%s", self->which->step);
        fired = self->faulty.fired;
        faulty_env_arm(&self->faulty, 0, 0);
        bool committed = manifest_size(self) != size;
        if (status != SL_OK) {
            bool blames_export = status == SL_CORRUPT_SNAPSHOT && strstr(err.message, FIXTURES);
            if (!fired || (self->of_memory ? status != SL_NO_MEMORY : status != SL_IO && !blames_export))
                fail_msg("call %ld of the %s: %s: %s", self->nth, self->which->name, sl_status_name(status),
                         err.message);
            assert_contents(self, before, "after the failure");
            if (!committed)
                continue;
            assert_ok(run_quoted(self->server, &err, "%s", self->which->step));
        }
        assert_contents(self, after, "after the step");
        if (self->of_memory) /* a file that resists removal stays until the next opening */
            assert_no_stray_files(self->box, self->server);
        reopen(self, false);
        assert_contents(self, after, "after a restart");
        assert_no_stray_files(self->box, self->server);
        reopen(self, true);
    }
    free(before);
    free(after);
}

static void fail_each_call_of_each_case(sandbox *box, bool of_memory)
{
    int descriptors = open_descriptors();
    trial self = {.box = box, .of_memory = of_memory};
    faulty_env_init(&self.faulty);
    self.faulty.removals_fail = true;
    long failures = 0;
    for (int list = 0; list < 2; list++) {
        for (self.which = list ? other_cases : sharing_cases; self.which->name; self.which++) {
            fail_each_call(&self);
            failures += self.nth - 1;
        }
    }
    sl_server_close(self.server);
    assert_int_equal(self.faulty.live_allocations, 0);
    assert_int_equal(open_descriptors(), descriptors);
    print_message("%ld calls were failed\n", failures);
    assert_true(failures > 500);
}

static void a_failed_allocation_leaves_all_or_nothing(void **state)
{
    fail_each_call_of_each_case(*state, true);
}

static void a_failed_file_operation_leaves_all_or_nothing(void **state)
{
    fail_each_call_of_each_case(*state, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_failed_allocation_leaves_all_or_nothing),
        sandbox_test(a_failed_file_operation_leaves_all_or_nothing),
    };
    prefer_memory_to_disk();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
