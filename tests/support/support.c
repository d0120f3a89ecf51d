#include "tests/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/files/directory.h"

static void *faulty_resize(void *context, void *memory, size_t size)
{
    faulty_env *faulty = context;
    if (size > 0 && ++faulty->allocations == faulty->fail_allocation) {
        faulty->fired = true;
        return NULL;
    }
    faulty->live_allocations += (size > 0) - (memory != NULL);
    return sl_system_allocator.resize(NULL, memory, size);
}

static bool io_fails(faulty_env *faulty)
{
    if (++faulty->io_calls != faulty->fail_io)
        return false;
    faulty->fired = true;
    errno = faulty->error_number;
    return true;
}

static int faulty_open(void *context, const char *path, int flags)
{
    return io_fails(context) ? -1 : sl_system_env().open(NULL, path, flags);
}

static ssize_t faulty_pread(void *context, int fd, void *into, size_t size, int64_t offset)
{
    return io_fails(context) ? -1 : sl_system_env().pread(NULL, fd, into, size, offset);
}

static ssize_t faulty_pwrite(void *context, int fd, const void *from, size_t size, int64_t offset)
{
    return io_fails(context) ? -1 : sl_system_env().pwrite(NULL, fd, from, size, offset);
}

static int faulty_fsync(void *context, int fd)
{
    (void)fd;
    return io_fails(context) ? -1 : 0;
}

static int faulty_stat(void *context, const char *path, struct stat *about, bool follow_link)
{
    return io_fails(context) ? -1 : sl_system_env().stat(NULL, path, about, follow_link);
}

static int faulty_remove(void *context, const char *path)
{
    faulty_env *faulty = context;
    return faulty->removals_fail && io_fails(faulty) ? -1 : sl_system_env().remove(NULL, path);
}

static int faulty_mkdir(void *context, const char *path)
{
    return io_fails(context) ? -1 : sl_system_env().mkdir(NULL, path);
}

static int faulty_rename(void *context, const char *from, const char *to)
{
    return io_fails(context) ? -1 : sl_system_env().rename(NULL, from, to);
}

static int faulty_symlink(void *context, const char *target, const char *path)
{
    return io_fails(context) ? -1 : sl_system_env().symlink(NULL, target, path);
}

void faulty_env_init(faulty_env *faulty)
{
    *faulty = (faulty_env){.env = {.memory = {.resize = faulty_resize, .context = faulty},
                                   .context = faulty,
                                   .open = faulty_open,
                                   .pread = faulty_pread,
                                   .pwrite = faulty_pwrite,
                                   .fsync = faulty_fsync,
                                   .stat = faulty_stat,
                                   .mkdir = faulty_mkdir,
                                   .rename = faulty_rename,
                                   .symlink = faulty_symlink,
                                   .remove = faulty_remove,
                                   .wall_clock_ms = sl_system_env().wall_clock_ms},
                           .error_number = EIO};
}

void faulty_env_arm(faulty_env *faulty, long fail_allocation, long fail_io)
{
    faulty->fail_allocation = fail_allocation;
    faulty->fail_io = fail_io;
    faulty->allocations = faulty->io_calls = 0;
    faulty->fired = false;
}

scratch_dir scratch_dir_make(void)
{
    scratch_dir dir;
    const char *parent = getenv("TMPDIR");
    snprintf(dir.path, sizeof dir.path, "%s/test-scanlab-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(dir.path));
    return dir;
}

void scratch_dir_remove(const scratch_dir *dir)
{
    sl_env env = sl_system_env();
    sl_remove_tree(&env, dir->path, NULL, NULL);
    assert_int_equal(access(dir->path, F_OK), -1);
}

int open_descriptors(void)
{
    int count = 0;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

/* SplitMix64. */
uint64_t random_below(uint64_t *state, uint64_t bound)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return (mixed ^ mixed >> 31) % bound;
}

sl_hfile_options default_file_options(void)
{
    return (sl_hfile_options){.format = {.compression = SL_COMPRESSION_NONE, .has_sequence_ids = true},
                              .block_size = 64 * 1024,
                              .checksum = SL_CHECKSUM_CRC32C,
                              .bytes_per_checksum = 16 * 1024,
                              .index_block_size = 128 * 1024,
                              .index_min_entries = 16,
                              .bloom = SL_BLOOM_ROW,
                              .delete_bloom = true,
                              .bloom_block_size = 128 * 1024,
                              .bloom_max_fold = 7,
                              .bloom_error_rate = 0.01F};
}
