#include "store/base/crc.h"

#include <pthread.h>

/* Every block that is read or written is summed, and the processor does that twenty times as fast as a table.
 */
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

static uint64_t table32[256], table64[256];
static bool has_instruction = true;
static pthread_once_t prepared = PTHREAD_ONCE_INIT;

static void fill(uint64_t table[256], uint64_t polynomial)
{
    for (int byte = 0; byte < 256; byte++) {
        table[byte] = (uint64_t)byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? polynomial : 0);
    }
}

static void prepare(void)
{
    fill(table32, 0x82F63B78);
    fill(table64, 0xC96C5795D7870F42);
#ifdef __x86_64__
    unsigned unused, features;
    has_instruction = __get_cpuid(1, &unused, &unused, &features, &unused) && features & bit_SSE4_2;
#endif
}

static uint64_t add_bytes(const uint64_t table[256], uint64_t sum, sl_bytes bytes, size_t from)
{
    for (size_t i = from; i < bytes.size; i++)
        sum = sum >> 8 ^ table[(sum ^ bytes.data[i]) & 0xFF];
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
    return add_bytes(table32, sum, bytes, at);
}
#else
#define add_words(sum, bytes) ((void)has_instruction, add_bytes(table32, sum, bytes, 0))
#endif

uint32_t sl_crc32c(sl_bytes bytes)
{
    pthread_once(&prepared, prepare);
    return ~(uint32_t)add_words(UINT32_MAX, bytes);
}

uint64_t sl_crc64(uint64_t so_far, sl_bytes bytes)
{
    pthread_once(&prepared, prepare);
    return ~add_bytes(table64, ~so_far, bytes, 0);
}
