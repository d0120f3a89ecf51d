/* How long a person waits for the shell's first answer. */
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/bench.h"

enum {
    GOAL_MS = 50,
};

/* Until the footer of `list` arrives. The input stays open meanwhile, as a person's would. */
static double first_answer_ms(void)
{
    static const char command[] = "list\n";
    int input[2], output[2];
    if (pipe(input) != 0 || pipe(output) != 0 || write(input[1], command, strlen(command)) < 0)
        bench_fail("shell", "cannot make its pipes");
    double start = bench_wall_seconds();
    pid_t child = fork();
    if (child == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        close(input[1]);
        execl(PROGRAM_DIRECTORY "/scanlab", "scanlab", "shell", (char *)NULL);
        _exit(127);
    }
    close(input[0]);
    close(output[1]);
    FILE *answers = fdopen(output[0], "r");
    bool answered = false;
    for (char line[256]; answers && !answered && fgets(line, sizeof line, answers);)
        answered = strstr(line, "row(s)");
    double taken = (bench_wall_seconds() - start) * 1e3;
    close(input[1]);
    int status;
    if (!answered || waitpid(child, &status, 0) != child || status != 0)
        bench_fail("shell", "failed");
    fclose(answers);
    return taken;
}

void bench_shell(long rows)
{
    (void)rows;
    double best = first_answer_ms();
    for (int i = 1; i < BENCH_REPEATS; i++) {
        double taken = first_answer_ms();
        best = taken < best ? taken : best;
    }
    printf("The shell (wall time, best of %d)\n", BENCH_REPEATS);
    printf("  %-22s %8.2f ms   goal under %d: %s\n", "start to first answer", best, GOAL_MS,
           bench_verdict(best < GOAL_MS));
}
