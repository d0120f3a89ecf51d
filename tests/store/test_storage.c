/* The manifest, and the directory that a server owns. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/engine/engine.h"
#include "tests/support/inside.h"

typedef struct bench {
    scratch_dir dir;
    faulty_env faulty;
    sl_directory directory;
    sl_manifest *manifest;
} bench;

static sl_status reopen(bench *self, sl_error *err)
{
    sl_manifest_close(self->manifest);
    return sl_manifest_open(&self->directory, &self->manifest, err);
}

static int set_up(void **state)
{
    bench *self = *state = calloc(1, sizeof *self);
    sl_error err;
    self->dir = scratch_dir_make();
    faulty_env_init(&self->faulty);
    assert_ok(sl_directory_open(&self->directory, &self->faulty.env, NULL, &err));
    assert_ok(reopen(self, &err));
    return 0;
}

static int tear_down(void **state)
{
    bench *self = *state;
    sl_manifest_close(self->manifest);
    sl_directory_close(&self->directory);
    assert_int_equal(self->faulty.live_allocations, 0);
    scratch_dir_remove(&self->dir);
    free(self);
    return 0;
}

static void put_file(const bench *self, uint64_t group, uint64_t item, const char *value)
{
    sl_manifest_put(self->manifest, (sl_record_key){SL_RECORD_FILE, group, item}, sl_text(value));
}

static sl_status describe_record(void *text, sl_record_key key, sl_bytes value, sl_error *err)
{
    (void)err;
    sl_buffer_printf(text, "%" PRIu64 ".%" PRIu64 "=", key.group, key.item);
    sl_buffer_add(text, value);
    sl_buffer_add_u8(text, ' ');
    return SL_OK;
}

static void assert_files(const bench *self, uint64_t group, const char *expected)
{
    sl_error err;
    sl_buffer text = new_text();
    assert_ok(sl_manifest_each(self->manifest, SL_RECORD_FILE, group, describe_record, &text, &err));
    assert_string_equal(text_of(&text), expected);
    sl_buffer_free(&text);
}

static void records_last_and_are_visited_in_order_by_kind_and_group(void **state)
{
    bench *self = *state;
    sl_error err;
    put_file(self, 256, 1, "c");
    put_file(self, 2, 300, "b");
    put_file(self, 2, 7, "a");
    sl_manifest_put(self->manifest, (sl_record_key){SL_RECORD_LOG, 2, 8}, sl_text("other kind"));
    assert_files(self, SL_ANY_GROUP, "");
    assert_ok(sl_manifest_commit(self->manifest, SL_OK, &err));
    assert_ok(reopen(self, &err));
    assert_files(self, SL_ANY_GROUP, "2.7=a 2.300=b 256.1=c ");
    assert_files(self, 2, "2.7=a 2.300=b ");
}

static void changes_apply_in_the_order_they_were_gathered(void **state)
{
    bench *self = *state;
    sl_error err;
    put_file(self, 1, 1, "a");
    put_file(self, 2, 1, "b");
    put_file(self, 2, 2, "c");
    put_file(self, 3, 1, "d");
    sl_manifest_delete_group(self->manifest, SL_RECORD_FILE, 2);
    put_file(self, 2, 3, "e");
    sl_manifest_delete(self->manifest, (sl_record_key){SL_RECORD_FILE, 1, 1});
    sl_manifest_delete(self->manifest, (sl_record_key){SL_RECORD_FILE, 9, 9});
    assert_ok(sl_manifest_commit(self->manifest, SL_OK, &err));
    assert_files(self, SL_ANY_GROUP, "2.3=e 3.1=d ");
}

static void a_failed_commit_forgets_its_changes(void **state)
{
    bench *self = *state;
    sl_error err;
    put_file(self, 1, 1, "given up");
    assert_status(sl_manifest_commit(self->manifest, SL_CONSTRAINT, &err), SL_CONSTRAINT);
    put_file(self, 1, 2, "disk full");
    faulty_env_arm(&self->faulty, 0, 1);
    assert_refused(sl_manifest_commit(self->manifest, SL_OK, &err), SL_IO, self->directory.path);
    put_file(self, 1, 3, "no memory for the next");
    faulty_env_arm(&self->faulty, 1, 0);
    assert_null(sl_manifest_put_in_place(self->manifest, (sl_record_key){SL_RECORD_FILE, 1, 4}, 1 << 20));
    assert_status(sl_manifest_commit(self->manifest, SL_OK, &err), SL_NO_MEMORY);
    put_file(self, 1, 5, "kept");
    assert_ok(sl_manifest_commit(self->manifest, SL_OK, &err));
    assert_files(self, SL_ANY_GROUP, "1.5=kept ");
}

static void a_committed_id_is_never_given_again(void **state)
{
    bench *self = *state;
    sl_error err;
    uint64_t id = sl_manifest_new_id(self->manifest);
    assert_int_not_equal(id, 0);
    put_file(self, id, 1, "a");
    assert_ok(sl_manifest_commit(self->manifest, SL_OK, &err));
    assert_ok(reopen(self, &err));
    assert_true(sl_manifest_new_id(self->manifest) > id);
}

static void the_manifest_grows_to_hold_a_large_record(void **state)
{
    enum {
        SIZE = 24 << 20
    };
    bench *self = *state;
    sl_error err;
    memset(sl_manifest_put_in_place(self->manifest, (sl_record_key){SL_RECORD_FILE, 1, 1}, SIZE), 'x', SIZE);
    assert_ok(sl_manifest_commit(self->manifest, SL_OK, &err));
    assert_ok(reopen(self, &err));
    sl_buffer text = new_text();
    assert_ok(sl_manifest_each(self->manifest, SL_RECORD_FILE, 1, describe_record, &text, &err));
    assert_int_equal(strspn(text_of(&text) + strlen("1.1="), "x"), SIZE);
    sl_buffer_free(&text);
}

/* Against a plain table of what each record should hold, through rewrites of the file and failures. */
static void random_changes_leave_what_a_model_says(void **state)
{
    enum {
        GROUPS = 4,
        ITEMS = 8,
        BALLAST = 50000
    };
    bench *self = *state;
    sl_error err;
    struct {
        int of[GROUPS][ITEMS];
    } committed = {0};
    uint64_t random = 1;
    for (int round = 1; round <= 600; round++) {
        __auto_type gathered = committed;
        for (int change = 0; change < 3; change++) {
            uint64_t group = random_below(&random, GROUPS), item = random_below(&random, ITEMS);
            uint64_t kind = random_below(&random, 8);
            if (kind == 0) {
                sl_manifest_delete_group(self->manifest, SL_RECORD_FILE, group);
                memset(gathered.of[group], 0, sizeof gathered.of[group]);
            } else if (kind == 1) {
                sl_manifest_delete(self->manifest, (sl_record_key){SL_RECORD_FILE, group, item});
                gathered.of[group][item] = 0;
            } else {
                gathered.of[group][item] = 'a' + (int)random_below(&random, 26);
                put_file(self, group, item, (char[]){(char)gathered.of[group][item], 0});
            }
        }
        memset(sl_manifest_put_in_place(self->manifest, (sl_record_key){SL_RECORD_LOG, 1, 1}, BALLAST), 0,
               BALLAST);
        faulty_env_arm(&self->faulty, 0, round % 2 ? (long)random_below(&random, 12) : 0);
        if (sl_manifest_commit(self->manifest, SL_OK, &err) == SL_OK)
            committed = gathered;
        faulty_env_arm(&self->faulty, 0, 0);
        if (round % 50 == 0)
            assert_ok(reopen(self, &err));
        sl_buffer expected = new_text();
        for (int at = 0; at < GROUPS * ITEMS; at++)
            if (committed.of[at / ITEMS][at % ITEMS])
                sl_buffer_printf(&expected, "%d.%d=%c ", at / ITEMS, at % ITEMS,
                                 committed.of[at / ITEMS][at % ITEMS]);
        assert_files(self, SL_ANY_GROUP, text_of(&expected));
        sl_buffer_free(&expected);
    }
}

static void a_directory_has_one_owner_at_a_time(void **state)
{
    bench *self = *state;
    sl_error err;
    sl_directory first, second;
    file_path path = path_in(&self->dir, "not/there/yet");
    assert_ok(sl_directory_open(&first, &self->faulty.env, path.text, &err));
    assert_refused(sl_directory_open(&second, &self->faulty.env, path.text, &err), SL_IO, "in use");
    sl_directory_close(&second);
    sl_directory_close(&first);
    assert_int_equal(access(path.text, F_OK), 0);
    assert_ok(sl_directory_open(&second, &self->faulty.env, path.text, &err));
    sl_directory_close(&second);
}

static void a_directory_of_other_files_is_refused_and_left_alone(void **state)
{
    bench *self = *state;
    sl_error err;
    sl_server *server;
    file_path notes = write_text(&self->dir, "notes.txt", "mine");
    assert_refused(sl_server_open_directory(self->dir.path, NULL, &server, &err), SL_IO,
                   "not a scanlab directory");
    assert_refused(sl_server_open_directory(notes.text, NULL, &server, &err), SL_IO, notes.text);
    assert_refused(sl_server_open_directory("", NULL, &server, &err), SL_ILLEGAL_ARGUMENT, "empty");
    assert_null(server);
    assert_int_equal(access(notes.text, F_OK), 0);
}

static sl_server *open_with_a_store_file(sl_path *directory)
{
    sl_error err;
    sl_server *server;
    assert_ok(sl_server_open(NULL, &server, &err));
    run_step(server, "{'op':'create','table':'t','families':[{'NAME':'f'}]}");
    run_step(server, "{'op':'put','table':'t','row':'r','cells':[['f:q',1,'v']]}");
    assert_ok(sl_flush(server, "t", &err));
    assert_ok(sl_directory_path(&server->directory, directory, &err, "."));
    return server;
}

static void a_temporary_directory_lasts_as_long_as_its_server(void **state)
{
    (void)state;
    sl_path first_path, second_path;
    sl_server *first = open_with_a_store_file(&first_path), *second = open_with_a_store_file(&second_path);
    sl_server_close(second);
    assert_int_equal(access(second_path.text, F_OK), -1);
    assert_int_equal(access(first_path.text, F_OK), 0);
    assert_cells(first, "t", "r/f:q/1=v ");
    sl_server_close(first);
    assert_int_equal(access(first_path.text, F_OK), -1);
}

static void the_next_server_removes_what_a_killed_one_left(void **state)
{
    (void)state;
    int ends[2], status;
    sl_path left, own;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        open_with_a_store_file(&left);
        if (write(ends[1], &left, sizeof left) > 0)
            raise(SIGKILL);
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &left, sizeof left), sizeof left);
    close(ends[0]);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(access(left.text, F_OK), 0);
    sl_server_close(open_with_a_store_file(&own));
    assert_int_equal(access(left.text, F_OK), -1);
}

#define bench_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(records_last_and_are_visited_in_order_by_kind_and_group),
        bench_test(changes_apply_in_the_order_they_were_gathered),
        bench_test(a_failed_commit_forgets_its_changes),
        bench_test(a_committed_id_is_never_given_again),
        bench_test(the_manifest_grows_to_hold_a_large_record),
        bench_test(random_changes_leave_what_a_model_says),
        bench_test(a_directory_has_one_owner_at_a_time),
        bench_test(a_directory_of_other_files_is_refused_and_left_alone),
        cmocka_unit_test(a_temporary_directory_lasts_as_long_as_its_server),
        cmocka_unit_test(the_next_server_removes_what_a_killed_one_left),
    };
    /* Otherwise another test's server could clear up before this one looks. */
    scratch_dir temporary = scratch_dir_make();
    setenv("TMPDIR", temporary.path, 1);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_dir_remove(&temporary);
    return failures;
}
