#include "store/base/guest.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 1024 * 1024, /* Linux's ceiling for a process */
};

static _Atomic uint64_t marks[MOST_DESCRIPTORS / 64];
static unsigned forks;

static void in_child(void)
{
    forks++;
    for (int word = 0; word < MOST_DESCRIPTORS / 64; word++)
        while (marks[word] != 0) {
            int fd = word * 64 + __builtin_ctzll(marks[word]);
            sl_close_on_fork(fd, false);
            close(fd);
        }
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, in_child);
}

unsigned sl_fork_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return forks;
}

void sl_close_on_fork(int fd, bool marked)
{
    if (fd < 0 || fd >= MOST_DESCRIPTORS)
        return;
    uint64_t bit = UINT64_C(1) << fd % 64;
    if (marked)
        marks[fd / 64] |= bit;
    else
        marks[fd / 64] &= ~bit;
}

void sl_reserve_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) >= 0)
            continue;
        int fd = open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
        if (fd > STDERR_FILENO) /* another thread was quicker */
            close(fd);
    }
}
