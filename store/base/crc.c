#include "store/base/crc.h"

#include <pthread.h>

/* Every block that is read or written is summed, and the processor does that faster than a table. */
#if defined(__x86_64__)
#include <cpuid.h>
#include <nmmintrin.h>
#define ADD_WORD _mm_crc32_u64
#define WITH_INSTRUCTION __attribute__((target("sse4.2,crc32")))
#elif defined(__ARM_FEATURE_CRC32) && defined(__AARCH64EL__)
#include <arm_acle.h>
#define ADD_WORD __crc32cd
#define WITH_INSTRUCTION
#endif

/* What each byte adds to the sum, if so many more bytes of its word follow it. */
typedef struct table {
    uint64_t of[8][256];
} table;

static table table32, table64;
static bool has_instruction = true;
static pthread_once_t prepared = PTHREAD_ONCE_INIT;

static void fill(table *sums, uint64_t polynomial)
{
    for (int byte = 0; byte < 256; byte++) {
        uint64_t sum = (uint64_t)byte;
        for (int following = 0; following < 8; following++) {
            for (int bit = 0; bit < 8; bit++)
                sum = sum >> 1 ^ (sum & 1 ? polynomial : 0);
            sums->of[following][byte] = sum;
        }
    }
}

static void prepare(void)
{
    fill(&table32, 0x82F63B78);
    fill(&table64, 0xC96C5795D7870F42);
#ifdef __x86_64__
    unsigned unused, features;
    has_instruction = __get_cpuid(1, &unused, &unused, &features, &unused) && features & bit_SSE4_2;
#endif
}

static uint64_t add_bytes(const table *sums, uint64_t sum, sl_bytes bytes, size_t at)
{
    for (; at + 8 <= bytes.size; at += 8) {
        uint64_t word = sum ^ __builtin_bswap64(sl_load_u64(bytes.data + at));
        sum = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            sum ^= sums->of[7 - i][word >> 8 * i & 0xFF];
    }
    for (; at < bytes.size; at++)
        sum = sum >> 8 ^ sums->of[0][(sum ^ bytes.data[at]) & 0xFF];
    return sum;
}

#ifdef ADD_WORD
WITH_INSTRUCTION static uint64_t add_words(uint64_t sum, sl_bytes bytes)
{
    size_t at = 0;
    for (uint64_t word; has_instruction && at + sizeof word <= bytes.size; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        sum = ADD_WORD(sum, word);
    }
    return add_bytes(&table32, sum, bytes, at);
}
#else
#define add_words(sum, bytes) ((void)has_instruction, add_bytes(&table32, sum, bytes, 0))
#endif

uint32_t sl_crc32c(sl_bytes bytes)
{
    pthread_once(&prepared, prepare);
    return ~(uint32_t)add_words(UINT32_MAX, bytes);
}

uint64_t sl_crc64(uint64_t so_far, sl_bytes bytes)
{
    pthread_once(&prepared, prepare);
    return ~add_bytes(&table64, ~so_far, bytes, 0);
}
