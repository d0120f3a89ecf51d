#include "store/hfile/file_info.h"

#include "store/hfile/message.h"
#include "store/hfile/wire.h"

/* The names that are both written and read. */
#define BLOOM_PREFIX "BLOOM_FILTER_PARAM"
#define BLOOM_TYPE "BLOOM_FILTER_TYPE"
#define ENCODING "DATA_BLOCK_ENCODING"
#define FAMILY_DELETES "DELETE_FAMILY_COUNT"
#define EARLIEST_PUT "EARLIEST_PUT_TS"
#define HAS_SEQUENCE_IDS "KEY_VALUE_VERSION"
#define LAST_BLOOM_KEY "LAST_BLOOM_KEY"
#define MAJOR_COMPACTION "MAJOR_COMPACTION_KEY"
#define MAX_CELL_SEQUENCE_ID "MAX_MEMSTORE_TS_KEY"
#define MAX_SEQUENCE_ID "MAX_SEQ_ID_KEY"
#define TIME_SPAN "TIMERANGE"
#define CREATE_TIME "hfile.CREATE_TIME_TS"
#define LAST_KEY "hfile.LASTKEY"
#define MAX_TAGS_SIZE "hfile.MAX_TAGS_LEN"
#define COMPRESSED_TAGS "hfile.TAGS_COMPRESSED"
#define MOB_THRESHOLD "scanlab.MOB_THRESHOLD"

static const char protobuf_magic[] = "PBUF";

/* Messages of one entry each, laid end to end, are the message of them all. */
static void add_entry(sl_buffer *entries, Sl__Pb__FileInfoEntry *entry)
{
    Sl__Pb__FileInfo info = SL__PB__FILE_INFO__INIT;
    info.n_entries = 1;
    info.entries = &entry;
    sl_message_append(entries, &info.base);
}

static void add(sl_buffer *entries, const char *name, sl_bytes value)
{
    Sl__Pb__FileInfoEntry entry = SL__PB__FILE_INFO_ENTRY__INIT;
    entry.name = sl_bytes_field(sl_text(name));
    entry.value = sl_bytes_field(value);
    add_entry(entries, &entry);
}

static void add_number(sl_buffer *entries, const char *name, size_t size, int64_t value)
{
    uint8_t bytes[8];
    sl_store_u64(bytes, (uint64_t)value);
    add(entries, name, (sl_bytes){bytes + sizeof bytes - size, size});
}

static void add_flag(sl_buffer *entries, const char *name, bool value)
{
    add_number(entries, name, 1, value ? -1 : 0);
}

static void add_time_span(sl_buffer *entries, sl_time_span span)
{
    uint8_t bytes[16];
    sl_store_u64(bytes, (uint64_t)span.oldest);
    sl_store_u64(bytes + 8, (uint64_t)span.newest);
    add(entries, TIME_SPAN, (sl_bytes){bytes, sizeof bytes});
}

/* A piece of a file has all of that file's entries, apart from those that describe its own blocks. */
static void add_inherited(sl_buffer *entries, const Sl__Pb__FileInfo *whole)
{
    static const char *const own[] = {BLOOM_PREFIX,        BLOOM_TYPE,       ENCODING,
                                      FAMILY_DELETES,      HAS_SEQUENCE_IDS, LAST_BLOOM_KEY,
                                      MAX_CELL_SEQUENCE_ID};
    for (size_t i = 0; i < whole->n_entries; i++) {
        sl_bytes name = sl_field_bytes(whole->entries[i]->name);
        if (!sl_bytes_start_with(name, sl_text("hfile.")) &&
            sl_names_find(&(sl_names){own, SL_COUNT_OF(own)}, name) < 0)
            add_entry(entries, whole->entries[i]);
    }
}

/* HBase lists the files that a compaction replaces. The list counts in the new file's size, and so in the
 * choice for the next compaction. HBase removes any file that it finds listed, so these names are of no file.
 */
static void add_compaction_event(sl_buffer *entries, size_t replaced_files)
{
    sl_buffer event = {.memory = entries->memory};
    sl_buffer_add(&event, sl_text(protobuf_magic));
    for (size_t i = 0; i < replaced_files; i++)
        sl_buffer_printf(&event, "\x0a\x20%-32s", "replaced"); /* field 1, of 32 bytes */
    add(entries, "COMPACTION_EVENT_KEY", sl_buffer_bytes(&event));
    entries->failed |= event.failed;
    sl_buffer_free(&event);
}

/* Everything that HBase writes is written, sorted by name as there, so that a file has HBase's size. */
static void add_store_entries(sl_buffer *entries, const sl_hfile_options *options,
                              const sl_file_summary *summary)
{
    const sl_block_format *format = &options->format;
    sl_bloom_type bloom = summary->cell_count > 0 ? options->bloom : SL_BLOOM_NONE;
    if (bloom == SL_BLOOM_ROW_PREFIX)
        add_number(entries, BLOOM_PREFIX, 4, options->bloom_prefix_size);
    if (bloom != SL_BLOOM_NONE)
        add(entries, BLOOM_TYPE, sl_text(sl_names_get(&sl_bloom_type_names, bloom)));
    bool whole = !options->piece_of;
    if (whole)
        add_compaction_event(entries, options->replaced_files);
    if (format->encoding != SL_ENCODING_NONE)
        add(entries, ENCODING, sl_text(sl_names_get(&sl_encoding_names, format->encoding)));
    add_number(entries, FAMILY_DELETES, 8, summary->family_delete_count);
    if (whole) {
        add_number(entries, EARLIEST_PUT, 8, summary->earliest_put);
        add_flag(entries, "HISTORICAL", false);
    }
    if (format->has_sequence_ids)
        add_number(entries, HAS_SEQUENCE_IDS, 4, 1);
    if (bloom != SL_BLOOM_NONE)
        add(entries, LAST_BLOOM_KEY, summary->last_bloom_key);
    if (whole)
        add_flag(entries, MAJOR_COMPACTION, summary->major_compaction);
    if (format->has_sequence_ids)
        add_number(entries, MAX_CELL_SEQUENCE_ID, 8, summary->max_cell_sequence_id);
    if (whole) {
        add_number(entries, MAX_SEQUENCE_ID, 8, summary->max_sequence_id);
        add_time_span(entries, summary->time_span);
    } else {
        add_inherited(entries, options->piece_of->file_info);
    }
}

static void add_hfile_entries(sl_buffer *entries, const sl_hfile_options *options,
                              const sl_file_summary *summary)
{
    const sl_block_format *format = &options->format;
    int64_t count = summary->cell_count;
    add_number(entries, "hfile.AVG_KEY_LEN", 4, count > 0 ? summary->key_bytes / count : 0);
    add_number(entries, "hfile.AVG_VALUE_LEN", 4, count > 0 ? summary->value_bytes / count : 0);
    add_number(entries, CREATE_TIME, 8, options->create_time);
    if (count > 0) {
        add(entries, "hfile.KEY_OF_BIGGEST_CELL", summary->biggest_cell_key);
        add(entries, LAST_KEY, summary->last_key);
        add_number(entries, "hfile.LEN_OF_BIGGEST_CELL", 8, (int64_t)summary->biggest_cell_size);
    }
    if (format->has_tags) {
        add_number(entries, MAX_TAGS_SIZE, 4, summary->max_tags_size);
        add_flag(entries, COMPRESSED_TAGS, format->compressed_tags && format->encoding != SL_ENCODING_NONE);
    }
    if (options->mob_reference_size > 0)
        add_number(entries, MOB_THRESHOLD, 8, options->mob_threshold);
}

void sl_file_info_append(sl_buffer *out, const sl_hfile_options *options, const sl_file_summary *summary)
{
    sl_buffer entries = {.memory = out->memory};
    add_store_entries(&entries, options, summary);
    add_hfile_entries(&entries, options, summary);
    sl_buffer_add(out, sl_text(protobuf_magic));
    if (sl_buffer_reserve(out, SL_LONGEST_VARINT))
        out->size = (size_t)(sl_store_varint(out->data + out->size, (uint32_t)entries.size) - out->data);
    sl_buffer_add(out, sl_buffer_bytes(&entries));
    out->failed |= entries.failed;
    sl_buffer_free(&entries);
}

typedef struct reader {
    const Sl__Pb__FileInfo *info;
    const char *malformed; /* the name of a value that is missing or makes no sense */
} reader;

static bool find(const reader *r, const char *name, sl_bytes *value)
{
    for (size_t i = 0; i < r->info->n_entries; i++) {
        if (sl_bytes_equal(sl_field_bytes(r->info->entries[i]->name), sl_text(name))) {
            *value = sl_field_bytes(r->info->entries[i]->value);
            return true;
        }
    }
    return false;
}

static int64_t number(reader *r, const char *name, size_t size, int64_t if_missing)
{
    sl_bytes value;
    if (!find(r, name, &value))
        return if_missing;
    if (value.size != size)
        r->malformed = name;
    uint64_t result = 0;
    for (size_t i = 0; i < value.size; i++)
        result = result << 8 | value.data[i];
    return (int64_t)result;
}

/* Sets `choice` to 0, which is NONE, if the file does not say. */
static sl_status read_choice(const reader *r, const char *name, const sl_names *names, int *choice,
                             sl_error *err)
{
    sl_bytes value = {0};
    *choice = find(r, name, &value) ? sl_names_find(names, value) : 0;
    if (*choice < 0)
        return sl_fail(err, SL_UNSUPPORTED, "%s %s is not supported", name, sl_show(value).text);
    return SL_OK;
}

static sl_status read_format(reader *r, sl_hfile *hfile, sl_error *err)
{
    static const char *const index_encodings[] = {"NONE"};
    int choice;
    sl_status status = read_choice(r, "INDEX_BLOCK_ENCODING", &(sl_names){index_encodings, 1}, &choice, err);
    if (status == SL_OK)
        status = read_choice(r, ENCODING, &sl_encoding_names, &choice, err);
    if (status != SL_OK)
        return status;
    sl_block_format *format = &hfile->format;
    int64_t max_tags_size = number(r, MAX_TAGS_SIZE, 4, -1);
    format->encoding = (sl_encoding)choice;
    format->has_tags = max_tags_size >= 0;
    format->compressed_tags = format->has_tags && number(r, COMPRESSED_TAGS, 1, 0) != 0;
    format->has_sequence_ids = number(r, HAS_SEQUENCE_IDS, 4, 0) == 1;
    hfile->max_tags_size = format->has_tags ? (uint32_t)max_tags_size : 0;
    return SL_OK;
}

static sl_status read_bloom(reader *r, sl_bloom *bloom, sl_error *err)
{
    int type;
    sl_status status = read_choice(r, BLOOM_TYPE, &sl_bloom_type_names, &type, err);
    if (status != SL_OK || type == SL_BLOOM_NONE)
        return status;
    bloom->type = (sl_bloom_type)type;
    if (type == SL_BLOOM_ROW_PREFIX) {
        bloom->prefix_size = (uint32_t)number(r, BLOOM_PREFIX, 4, 0);
        if (bloom->prefix_size == 0 || bloom->prefix_size > SL_MAX_ROW_SIZE)
            r->malformed = BLOOM_PREFIX;
    }
    bloom->has_last_key = find(r, LAST_BLOOM_KEY, &bloom->last_key);
    if (type == SL_BLOOM_ROWCOL && !sl_key_is_valid(bloom->last_key))
        r->malformed = LAST_BLOOM_KEY;
    return SL_OK;
}

static sl_status read_time_span(reader *r, sl_hfile *hfile, sl_error *err)
{
    sl_bytes value;
    hfile->has_time_span = find(r, TIME_SPAN, &value);
    if (!hfile->has_time_span)
        return SL_OK;
    sl_input in = sl_input_of(value);
    if (sl_bytes_equal(sl_take(&in, strlen(protobuf_magic)), sl_text(protobuf_magic))) {
        ProtobufCMessage *message;
        sl_status status = sl_message_read(&sl__pb__time_span__descriptor, TIME_SPAN, sl_take(&in, in.left),
                                           &hfile->arena, &message, NULL);
        if (status == SL_NO_MEMORY)
            return sl_out_of_memory(err);
        if (status == SL_OK) {
            const Sl__Pb__TimeSpan *span = (const Sl__Pb__TimeSpan *)message;
            hfile->time_span = (sl_time_span){span->oldest, span->newest};
            return SL_OK;
        }
    }
    /* Two numbers, which HBase 1 pads with zeros. The first may happen to start like the magic. */
    if (value.size >= 16)
        hfile->time_span =
            (sl_time_span){(int64_t)sl_load_u64(value.data), (int64_t)sl_load_u64(value.data + 8)};
    else
        r->malformed = TIME_SPAN;
    return SL_OK;
}

/* A writer that tracked no timestamps leaves an end unset. HBase does without a range that makes no sense. */
static void mend_time_span(sl_hfile *hfile)
{
    sl_time_span *span = &hfile->time_span;
    span->oldest = span->oldest == SL_LATEST ? 0 : span->oldest;
    span->newest = span->newest == -1 ? SL_LATEST : span->newest;
    hfile->has_time_span &= span->oldest >= 0 && span->oldest <= span->newest;
}

static void read_summary(reader *r, sl_hfile *hfile)
{
    hfile->earliest_put = number(r, EARLIEST_PUT, 8, SL_OLDEST);
    hfile->max_sequence_id = number(r, MAX_SEQUENCE_ID, 8, -1);
    hfile->max_cell_sequence_id = hfile->format.has_sequence_ids ? number(r, MAX_CELL_SEQUENCE_ID, 8, 0) : 0;
    hfile->mob_threshold = number(r, MOB_THRESHOLD, 8, INT64_MAX);
    hfile->create_time = number(r, CREATE_TIME, 8, 0);
    hfile->major_compaction = number(r, MAJOR_COMPACTION, 1, 0) != 0;
    hfile->excluded_from_minor_compaction = number(r, "EXCLUDE_FROM_MINOR_COMPACTION", 1, 0) != 0;
    hfile->bulk_load_time = number(r, "BULKLOAD_TIMESTAMP", 8, INT64_MAX);
    sl_bytes flag;
    hfile->keeps_sequence_ids = find(r, "SKIP_RESET_SEQ_ID", &flag) && flag.size == 1 && flag.data[0] != 0;
    hfile->family_delete_count = number(r, FAMILY_DELETES, 8, -1);
    sl_bytes key;
    bool has_last_key = find(r, LAST_KEY, &key);
    if (has_last_key != (hfile->cell_count > 0) || (has_last_key && !sl_is_cell_key(key)))
        r->malformed = LAST_KEY;
    else if (has_last_key)
        sl_cell_read_key(&hfile->last_key, key.data, key.size);
}

sl_status sl_file_info_read(sl_hfile *hfile, sl_bytes payload, sl_error *err)
{
    sl_input in = sl_input_of(payload);
    bool has_magic = sl_bytes_equal(sl_take(&in, strlen(protobuf_magic)), sl_text(protobuf_magic));
    sl_bytes entries = sl_take(&in, sl_take_varint(&in));
    if (!has_magic || !sl_input_done(&in))
        return sl_damaged(err, "the file info is malformed");
    ProtobufCMessage *message;
    sl_status status = sl_message_read(&sl__pb__file_info__descriptor, "the file info", entries,
                                       &hfile->arena, &message, err);
    reader r = {.info = (const Sl__Pb__FileInfo *)message};
    if (status == SL_OK)
        status = read_format(&r, hfile, err);
    if (status == SL_OK)
        status = read_bloom(&r, &hfile->general_bloom, err);
    if (status == SL_OK)
        status = read_time_span(&r, hfile, err);
    if (status != SL_OK)
        return status;
    hfile->file_info = r.info;
    read_summary(&r, hfile);
    if (hfile->cell_count > 0)
        mend_time_span(hfile);
    return r.malformed ? sl_damaged(err, "%s in the file info is missing or malformed", r.malformed) : SL_OK;
}
