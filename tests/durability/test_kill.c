/* A child process works through the steps until it dies of SIGKILL. What it answered must be there, and the
 * step that it was taking must be all there or not at all. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/durability/workload.h"

enum {
    DIRECTORIES = 10,
    KILLS_EACH = 12,
    MOST_STEPS_BEFORE_A_KILL = 12,
    LONGEST_DELAY_US = 1500,
    MOST_CALLS_BEFORE_A_KILL = 80,
};

typedef struct doom {
    faulty_env faulty; /* first, since it is the environment's context */
    long calls_left;   /* 0 leaves the killing to the parent */
} doom;

static void count_down(doom *self)
{
    if (--self->calls_left == 0)
        raise(SIGKILL);
}

/* A kill cannot tear a write as small as the header at a file's start. */
static ssize_t write_half_or_all(void *context, int fd, const void *from, size_t size, int64_t offset)
{
    doom *self = context;
    ssize_t written = pwrite(fd, from, self->calls_left == 1 && offset > 0 ? size / 2 : size, offset);
    count_down(self);
    return written;
}

static int sync_or_die(void *context, int fd)
{
    (void)fd;
    count_down(context);
    return 0;
}

/* Sends one byte for each step that has been answered. */
static _Noreturn void work(const sandbox *box, uint64_t seed, int first, long calls, int answers)
{
    doom fate = {.calls_left = calls};
    faulty_env_init(&fate.faulty);
    fate.faulty.env.pwrite = write_half_or_all;
    fate.faulty.env.fsync = sync_or_die;
    sl_server *server;
    sl_status status = open_with_table(box, &fate.faulty.env, &server, NULL);
    for (int number = first; status == SL_OK; number++)
        if ((status = take_step(server, step_number(seed, number), NULL)) == SL_OK &&
            write(answers, "", 1) != 1)
            break;
    _exit(1);
}

/* Returns how many steps have now been answered. */
static int run_until_killed(const sandbox *box, uint64_t seed, int answered, bool from_outside,
                            uint64_t *random)
{
    long calls = from_outside ? 0 : 1 + (long)random_below(random, MOST_CALLS_BEFORE_A_KILL);
    int pipe_ends[2];
    assert_int_equal(pipe(pipe_ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        close(pipe_ends[0]);
        work(box, seed, answered, calls, pipe_ends[1]);
    }
    close(pipe_ends[1]);
    char byte;
    if (from_outside) {
        int awaited = answered + (int)random_below(random, MOST_STEPS_BEFORE_A_KILL);
        while (answered < awaited && read(pipe_ends[0], &byte, 1) == 1)
            answered++;
        usleep((useconds_t)random_below(random, LONGEST_DELAY_US));
        kill(child, SIGKILL);
    }
    while (read(pipe_ends[0], &byte, 1) == 1)
        answered++;
    close(pipe_ends[0]);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    return answered;
}

/* Returns how many steps have taken effect. */
static int check_survivors(sandbox *box, uint64_t seed, int answered)
{
    sl_error err;
    sl_server *server;
    faulty_env unsynced;
    faulty_env_init(&unsynced);
    assert_ok(open_with_table(box, &unsynced.env, &server, &err));
    assert_no_stray_files(box, server);
    const char *cells = cells_of(box, server, "t");
    sl_server_close(server);
    if (is_state_after(cells, seed, answered))
        return answered;
    if (!is_state_after(cells, seed, answered + 1))
        fail_msg("seed %d: the table is wrong after a kill in step %d", (int)seed, answered);
    return answered + 1;
}

static void kill_again_and_again(sandbox *box, bool from_outside, int interrupted[STEP_KINDS])
{
    for (uint64_t seed = 1; seed <= DIRECTORIES; seed++) {
        uint64_t random = seed;
        for (int kills = 0, done = 0; kills < KILLS_EACH; kills++) {
            int answered = run_until_killed(box, seed, done, from_outside, &random);
            interrupted[step_number(seed, answered).kind]++;
            done = check_survivors(box, seed, answered);
        }
        sandbox_run(box, "rm -r d");
    }
}

/* These also land inside commits and the opening, but where exactly is up to the scheduler. */
static void kills_after_random_delays_lose_nothing(void **state)
{
    kill_again_and_again(*state, true, (int[STEP_KINDS]){0});
}

static void kills_at_random_writes_and_commits_lose_nothing(void **state)
{
    int interrupted[STEP_KINDS] = {0};
    kill_again_and_again(*state, false, interrupted);
    for (int kind = 0; kind < STEP_KINDS; kind++)
        assert_true(interrupted[kind] > 0 || kind == DELETE_ROW);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(kills_after_random_delays_lose_nothing),
        sandbox_test(kills_at_random_writes_and_commits_lose_nothing),
    };
    prefer_memory_to_disk();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
