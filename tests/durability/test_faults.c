/* Fails each of scanlab's own I/O calls in turn. */
#include <errno.h>

#include "tests/durability/workload.h"
#include "tests/support/inside.h"

enum {
    SEED = 3,
    WRITES_BETWEEN_FLUSHES = 4,
    FILES_TO_COMPACT = 3,
};

typedef struct trial {
    sandbox *box;
    faulty_env faulty;
    sl_server *server;
    int done;
} trial;

static void reopen(trial *self)
{
    sl_error err;
    sl_server_close(self->server);
    assert_int_equal(self->faulty.live_allocations, 0);
    assert_ok(open_with_table(self->box, &self->faulty.env, &self->server, &err));
}

static void assert_nothing_is_lost(trial *self)
{
    assert_true(is_state_after(cells_of(self->box, self->server, "t"), SEED, self->done));
    assert_no_stray_files(self->box, self->server);
}

/* Passes over the steps that are no writes, which do not change what the table holds. */
static step next_write(trial *self)
{
    while (step_number(SEED, self->done).kind > DELETE_ROW)
        self->done++;
    return step_number(SEED, self->done);
}

/* Leaves so many files in each store, and cells that only the log has. */
static void start(trial *self, sandbox *box, int files)
{
    sl_error err;
    *self = (trial){.box = box};
    faulty_env_init(&self->faulty);
    self->faulty.error_number = ENOSPC;
    reopen(self);
    for (int i = 0; i < (files + 1) * WRITES_BETWEEN_FLUSHES; i++, self->done++) {
        if (i > 0 && i % WRITES_BETWEEN_FLUSHES == 0)
            assert_ok(sl_flush(self->server, "t", &err));
        assert_ok(take_step(self->server, next_write(self), &err));
    }
}

/* Every attempt starts from the same directory, since a step may be several transactions. */
static void restore(trial *self, int done)
{
    sl_server_close(self->server);
    self->server = NULL;
    self->done = done;
    assert_int_equal(
        sandbox_run(self->box, "if [ -d saved ]; then rm -r d && cp -R saved d; else cp -R d saved; fi"), 0);
    reopen(self);
}

/* Returns false once the step makes fewer than `nth` such calls. */
static bool fail_nth_call(trial *self, step what, long nth)
{
    sl_error err;
    faulty_env_arm(&self->faulty, 0, nth);
    sl_status status = take_step(self->server, what, &err);
    bool fired = self->faulty.fired;
    faulty_env_arm(&self->faulty, 0, 0);
    assert_status(status, fired ? SL_DISK_FULL : SL_OK);
    assert_int_equal(status == SL_DISK_FULL, fired); /* its name is that of SL_IO */
    if (fired)
        assert_contains(err.message, "No space left on device");
    self->done += !fired && what.kind <= DELETE_ROW;
    assert_nothing_is_lost(self);
    return fired;
}

static void fail_each_call(sandbox *box, step_kind kind)
{
    sl_error err;
    trial self;
    start(&self, box, kind == COMPACT ? FILES_TO_COMPACT : kind != SPLIT);
    step what = kind == PUT ? next_write(&self) : (step){.kind = kind, .row = 13};
    long nth = 0;
    for (int done = self.done, failed = true; failed;) {
        restore(&self, done);
        failed = fail_nth_call(&self, what, ++nth);
        /* What the failed step had gathered must not slip in with the next commit. */
        assert_ok(take_step(self.server, next_write(&self), &err));
        self.done++;
        reopen(&self);
        assert_nothing_is_lost(&self);
    }
    assert_true(nth > (kind == PUT ? 1 : 10));
    sl_server_close(self.server);
}

static void a_failed_put_changes_nothing(void **state)
{
    fail_each_call(*state, PUT);
}

static void a_failed_flush_loses_nothing(void **state)
{
    fail_each_call(*state, FLUSH);
}

static void a_failed_compaction_loses_nothing(void **state)
{
    fail_each_call(*state, COMPACT);
}

static void a_failed_split_loses_nothing(void **state)
{
    fail_each_call(*state, SPLIT);
}

static void a_flush_succeeds_after_any_failures(void **state)
{
    trial self;
    start(&self, *state, 1);
    for (long nth = 1; fail_nth_call(&self, (step){.kind = FLUSH}, nth); nth++)
        continue;
    reopen(&self);
    assert_nothing_is_lost(&self);
    assert_int_equal(self.server->servers->host.memstore_size, 0);
    sl_server_close(self.server);
}

static void fail_each_call_of_opening(trial *self, bool of_memory, bool of_new_directory)
{
    sl_path path = sandbox_path(self->box, of_new_directory ? "new/d" : "d");
    bool fired = true;
    for (long nth = 1; fired; nth++) {
        sl_error err;
        sl_server *server;
        sl_remove_tree(&self->faulty.env, sandbox_path(self->box, "new").text, NULL, NULL);
        faulty_env_arm(&self->faulty, of_memory ? nth : 0, of_memory ? 0 : nth);
        sl_status status = sl_server_open_with(&self->faulty.env, path.text, NULL, &server, &err);
        fired = self->faulty.fired;
        faulty_env_arm(&self->faulty, 0, 0);
        assert_status(status, !fired ? SL_OK : of_memory ? SL_NO_MEMORY : SL_IO);
        sl_server_close(server);
        assert_int_equal(self->faulty.live_allocations, 0);
        assert_ok(sl_server_open_with(&self->faulty.env, path.text, NULL, &server, &err));
        sl_server_close(server);
    }
}

static void a_failed_opening_loses_and_blocks_nothing(void **state)
{
    trial self;
    start(&self, *state, 1);
    sl_server_close(self.server);
    self.server = NULL;
    for (int i = 0; i < 4; i++)
        fail_each_call_of_opening(&self, i & 1, i & 2);
    reopen(&self);
    assert_nothing_is_lost(&self);
    sl_server_close(self.server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_failed_put_changes_nothing),
        sandbox_test(a_failed_flush_loses_nothing),
        sandbox_test(a_failed_compaction_loses_nothing),
        sandbox_test(a_failed_split_loses_nothing),
        sandbox_test(a_flush_succeeds_after_any_failures),
        sandbox_test(a_failed_opening_loses_and_blocks_nothing),
    };
    prefer_memory_to_disk();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
