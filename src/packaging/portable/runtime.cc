// All that Snappy needs of the C++ library. Its C interface has no way to report that memory has run out.
#include <pthread.h>
#include <stdlib.h>

void *operator new(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        abort();
    return memory;
}

void operator delete(void *memory) noexcept
{
    free(memory);
}

// Around the first use of a function's static variable.
static pthread_mutex_t initializing = PTHREAD_MUTEX_INITIALIZER;

extern "C" int __cxa_guard_acquire(char *done)
{
    pthread_mutex_lock(&initializing);
    if (!*done)
        return 1;
    pthread_mutex_unlock(&initializing);
    return 0;
}

extern "C" void __cxa_guard_release(char *done)
{
    __atomic_store_n(done, 1, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&initializing);
}
