#include "src/tools/import/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "src/tools/import/record.h"
#include "store/hfile/format.h"

enum {
    CHUNK = 256 * 1024,
    UTF16_SAMPLE = 16,
};

/* Drops the lines that have been handed out, and reads on. */
static sl_status refill(sl_lines *lines, sl_error *err)
{
    sl_buffer *held = &lines->held;
    if (lines->next > 0)
        memmove(held->data, held->data + lines->next, held->size - lines->next);
    held->size -= lines->next;
    lines->next = 0;
    if (!sl_buffer_reserve(held, CHUNK))
        return sl_out_of_memory(err);
    int code, got = gzread(lines->file, held->data + held->size, CHUNK);
    gzerror(lines->file, &code);
    if (got < 0 || code != Z_OK)
        return sl_fail(err, SL_IO, "cannot read it: %s",
                       code == Z_ERRNO ? strerror(errno) : "its gzip data is damaged or cut short");
    held->size += (size_t)got;
    lines->drained = got < CHUNK;
    return SL_OK;
}

/* Without its mark, UTF-16 shows in that every other byte is zero. */
static bool is_utf16(sl_bytes start)
{
    if (sl_bytes_start_with(start, sl_text("\xFF\xFE")) || sl_bytes_start_with(start, sl_text("\xFE\xFF")))
        return true;
    for (size_t i = 1; i < UTF16_SAMPLE && i < start.size; i++)
        if ((start.data[i] == 0) == (start.data[i - 1] == 0))
            return false;
    return start.size >= UTF16_SAMPLE / 2;
}

/* Like Hadoop, this goes by the file name's ending. */
static bool is_otherwise_compressed(const char *path)
{
    static const char *const endings[] = {".bz2", ".deflate", ".lz4", ".lzo", ".snappy", ".xz", ".zst"};
    const char *ending = strrchr(path, '.');
    return ending && sl_names_find(&(sl_names){endings, SL_COUNT_OF(endings)}, sl_text(ending)) >= 0;
}

sl_status sl_lines_open(sl_lines *lines, const char *path, sl_error *err)
{
    *lines = (sl_lines){.file = strcmp(path, "-") == 0 ? gzdopen(STDIN_FILENO, "rb") : gzopen(path, "rb"),
                        .held = {.memory = &sl_system_allocator}};
    sl_status status =
        lines->file ? refill(lines, err) : sl_fail(err, SL_IO, "cannot open it: %s", strerror(errno));
    if (status != SL_OK)
        return status;
    sl_bytes start = sl_buffer_bytes(&lines->held), mark = sl_text("\xEF\xBB\xBF");
    if (is_otherwise_compressed(path))
        return sl_fail(err, SL_IO, "only gzip is read: unpack it first");
    if (is_utf16(start))
        return sl_fail(err, SL_IO,
                       "it is UTF-16: save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8");
    if (sl_bytes_start_with(start, sl_text("PK\x03\x04")) ||
        sl_bytes_start_with(start, sl_text("\xD0\xCF\x11\xE0")))
        return sl_fail(err, SL_IO, "it is a workbook or a zip archive: save the sheet as CSV, and use --csv");
    if (sl_bytes_start_with(start, mark))
        lines->offset = (int64_t)(lines->next = mark.size);
    return SL_OK;
}

void sl_lines_close(sl_lines *lines)
{
    gzclose(lines->file);
    sl_buffer_free(&lines->held);
}

sl_status sl_lines_next(sl_lines *lines, sl_error *err)
{
    lines->offset += (int64_t)(lines->text.size + lines->end_size);
    lines->number++;
    for (size_t size = 0;;) {
        const uint8_t *start = lines->held.data + lines->next;
        size_t left = lines->held.size - lines->next;
        while (size < left && start[size] != '\n' && start[size] != '\r')
            size++;
        if (size > SL_MAX_RECORD_SIZE)
            return sl_fail(err, SL_IO, "line %" PRId64 " is longer than the limit of 16 MiB", lines->number);
        /* One byte more tells CR from CRLF. */
        if (size + 1 < left || lines->drained) {
            lines->text = (sl_bytes){start, size};
            lines->end_size =
                size + 1 < left && start[size] == '\r' && start[size + 1] == '\n' ? 2 : size < left;
            lines->next += size + lines->end_size;
            return left > 0 ? SL_OK : SL_END;
        }
        sl_status status = refill(lines, err);
        if (status != SL_OK)
            return status;
    }
}
