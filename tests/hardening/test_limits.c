/* Input past each limit in docs/reference/limits.md is refused, by a process with at most 1 GB. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "store/hfile/frame.h"
#include "store/hfile/trailer.h"
#include "tests/hardening/visits.h"
#include "tests/store/hfile/files.h"

#define BYTES(literal) ((sl_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

enum {
    MIB = 1024 * 1024,
    MEMORY_CAP = 1000 * 1000 * 1000,
};

typedef struct fixture {
    cluster c;
    int ports[DOORS];
    workspace *files;
} fixture;

/* Text of any size: `head`, so many of `opening`, `middle`, as many of `closing`, and `tail`. */
typedef struct oversized {
    const char *head, *opening;
    size_t count;
    const char *middle, *closing, *tail;
    const char *refusal;
} oversized;

static void add_repeated(sl_buffer *out, sl_bytes piece, size_t count)
{
    size_t size = piece.size * count;
    uint8_t *room = sl_buffer_extend(out, size);
    assert_non_null(room);
    if (size > 0)
        sl_copy(room, piece.data, piece.size);
    for (size_t done = piece.size; done < size; done *= 2)
        sl_copy(room + done, room, done < size - done ? done : size - done);
}

/* With " for ', and ' for `. */
static void add_quoted(sl_buffer *out, const char *piece, size_t count)
{
    sl_buffer quoted = {.memory = &sl_system_allocator};
    for (; piece && *piece; piece++)
        sl_buffer_add_u8(&quoted, *piece == '\'' ? '"' : *piece == '`' ? '\'' : (uint8_t)*piece);
    add_repeated(out, sl_buffer_bytes(&quoted), count);
    sl_buffer_free(&quoted);
}

/* With a terminator after the contents. */
static sl_buffer spell_out(const oversized *input)
{
    sl_buffer out = {.memory = &sl_system_allocator};
    add_quoted(&out, input->head, 1);
    add_quoted(&out, input->opening, input->count);
    add_quoted(&out, input->middle, 1);
    add_quoted(&out, input->closing, input->count);
    add_quoted(&out, input->tail, 1);
    sl_buffer_add_u8(&out, 0);
    out.size--;
    return out;
}

static void assert_refusal(sl_status status, const sl_error *err, const char *part)
{
    if (status == SL_OK || status == SL_END)
        fail_msg("it was not refused with \"%s\"", part);
    assert_contains(err->message, part);
}

#define PUT "{'op':'put','table':'t',"
#define LOAD "{'op':'load','table':'t','prefix':'r','rows':100,'columns':['f:q'],'value_bytes':"
#define LOAD_COLUMNS "{'op':'load','table':'t','prefix':'r','rows':100,'value_bytes':0,'columns':["
#define SCAN "{'op':'scan','table':'t','filter':"
#define CREATE "{'op':'create','table':'u','families':[{'NAME':'f"

static void steps_past_a_limit_are_refused(void **state)
{
    static const oversized steps[] = {
        {PUT "'row':'", "x", 128 * MIB, "'}", .refusal = "128 MiB"},
        {PUT "'row':", "[", 10 * MIB, .refusal = "depth"},
        {PUT "'row':'", "x", 32768, "','cells':[['f:q',1,'v']]}", .refusal = "32767"},
        {PUT "'row':'r','cells':[['f:q',1,'", "x", 10 * MIB, "']]}", .refusal = "size"},
        {PUT "'row':'r','cells':[['f:q',1,'", "x", 32 * MIB, "']]}", .refusal = "32 MiB"},
        {LOAD "2147483647}", .refusal = "32 MiB"},
        {LOAD "10737419}", .refusal = "1 GiB"},
        {LOAD "10700000}", .refusal = "size"},
        {LOAD_COLUMNS "'f:", "q", 11 * MIB, "']}", .refusal = "columns of 100 rows"},
        {LOAD_COLUMNS, "'f:q',", 110000, "'f:q']}", .refusal = "columns of 100 rows"},
        {CREATE, "x", 127, "'}]}", .refusal = "127"},
        {CREATE "','BLOCKSIZE':25165825}],'attributes':{'hbase.table.sanity.checks':false}}",
         .refusal = "24 MB"},
        {"{'op':'create','families':[{'NAME':'f'}],'table':'", "x", 256, "'}", .refusal = "255"},
        {"{'op':'create_namespace','namespace':'", "x", 256, "'}", .refusal = "255"},
        {SCAN "'PrefixFilter(`", "x", 16 * MIB, "`)'}", .refusal = "16 MB"},
        {SCAN "['PrefixFilter','", "x", 16 * MIB, "']}", .refusal = "16 MB"},
        {SCAN "'", "(", 101, "KeyOnlyFilter()", ")", "'}", "100"},
        {SCAN "'", "(", 4 * MIB, "KeyOnlyFilter()", ")", "'}", "100"},
        {SCAN, "['AND',", 101, "['KeyOnlyFilter']", "]", "}", "100"},
        {SCAN "['RowFilter','=','regexstring:", "(", 101, "a", ")", "']}", "nest"},
        {SCAN "['RowFilter','=','regexstring:", "[", 100000, "a", "]", "']}", "nest"},
        {SCAN "['RowFilter','=','regexstring:", "a", MIB + 1, "']}", .refusal = "too large"},
        {SCAN "['RowFilter','=','regexstring:", "a", 15 * MIB, "']}", .refusal = "too large"},
        {SCAN "['OR',", "['RowFilter','=','regexstring:................................'],", 100000,
         "['KeyOnlyFilter']]}", .refusal = "256 MB"},
        {SCAN "['RowFilter','=','regexstring:", "(?:.?){9}", 99, "[xy]']}", .refusal = "200 million steps"},
        {SCAN "['ValueFilter','=','bigdecimal:", "x", 4097, "']}", .refusal = "4096"},
    };
    fixture *self = *state;
    for (size_t i = 0; i < SL_COUNT_OF(steps); i++) {
        sl_error err;
        sl_buffer step = spell_out(&steps[i]);
        assert_refusal(sl_step(self->c.server, (const char *)step.data, NULL, &err), &err, steps[i].refusal);
        sl_buffer_free(&step);
    }
    assert_true(kept_row_is_intact(self->c.server));
}

static void a_long_row_key_times_many_cells_is_refused(void **state)
{
    fixture *self = *state;
    sl_error err;
    sl_buffer row = spell_out(&(oversized){.opening = "x", .count = 32767});
    sl_mutation *put = sl_mutation_new(sl_buffer_bytes(&row));
    for (int i = 0; i < 32770; i++)
        sl_mutation_put(put, "f", sl_text("q"), i, sl_text(""));
    assert_refusal(sl_mutate(self->c.server, "t", put, NULL, &err), &err, "row keys");
    sl_mutation_free(put);
    sl_buffer_free(&row);
    assert_true(kept_row_is_intact(self->c.server));
}

/* Parsed, each of these would take several gigabytes. */
static void json_of_countless_tiny_values_is_refused(void **state)
{
    fixture *self = *state;
    sl_error err;
    sl_buffer json = spell_out(&(oversized){SCAN "['OR',", "{},", 20 * MIB, .middle = "0]}"});
    assert_refusal(sl_step(self->c.server, (const char *)json.data, NULL, &err), &err, "values");

    sl_scan *scan = sl_scan_new();
    json.data[json.size - 1] = 0;
    sl_scan_set_filter_tree(scan, (const char *)json.data + strlen(SCAN));
    assert_refusal(sl_exists(self->c.server, "t", sl_text("r"), scan, &(bool){false}, &err), &err, "values");
    sl_scan_free(scan);
    sl_buffer_free(&json);
}

static void json_within_the_limits_that_does_not_fit_is_out_of_memory(void **state)
{
    fixture *self = *state;
    void *volatile past_the_cap = malloc(MEMORY_CAP);
    if (past_the_cap) { /* qemu and macOS take no notice of the cap */
        free(past_the_cap);
        skip();
    }
    sl_buffer json = spell_out(&(oversized){SCAN "['OR',", "{},", 6 * MIB, .middle = "0]}"});
    assert_status(sl_step(self->c.server, (const char *)json.data, NULL, NULL), SL_NO_MEMORY);
    sl_buffer_free(&json);
    assert_true(kept_row_is_intact(self->c.server));
}

static void commas_in_strings_are_not_values(void **state)
{
    sl_error err;
    sl_buffer json = spell_out(&(oversized){"{'op':'tables','about':'\\'", ",", 33 * MIB, .middle = "'}"});
    assert_ok(sl_step(((fixture *)*state)->c.server, (const char *)json.data, NULL, &err));
    sl_buffer_free(&json);
}

/* Takes `requests`. */
static void assert_door_refuses(fixture *self, sl_door door, sl_buffer *requests, const char *part)
{
    assert_false(requests->failed);
    sl_buffer reply = exchange(self->ports[door], sl_buffer_bytes(requests));
    if (!holds(&reply, part))
        fail_msg("\"%s\" is not in the reply %s", part, sl_show(sl_buffer_bytes(&reply)).text);
    sl_buffer_free(&reply);
    sl_buffer_free(requests);
    assert_true(kept_row_is_intact(self->c.server));
}

static void frames_that_claim_too_much_are_refused_before_they_arrive(void **state)
{
    fixture *self = *state;
    sl_buffer out = {.memory = &sl_system_allocator};
    sl_buffer_add(&out, BYTES("HBas\0\x50"));
    sl_buffer_add_u32(&out, MIB + 1);
    assert_door_refuses(self, SL_DOOR_RPC, &out, "header can be");
    wire_add_greeting(&out, "ClientService", WIRE_CODEC);
    sl_buffer_add_u32(&out, 256 * MIB + 1);
    assert_door_refuses(self, SL_DOOR_RPC, &out, "hbase.ipc.max.request.size");
    sl_buffer_add_u32(&out, 256 * MIB + 1);
    sl_buffer_add(&out, BYTES("\x82\x21\0\3get"));
    assert_door_refuses(self, SL_DOOR_THRIFT, &out, "malformed");
    sl_buffer_add(&out, BYTES("\x82\x21\0\3get\x18\xFF\xFF\xFF\xFF\7"));
    assert_door_refuses(self, SL_DOOR_THRIFT, &out, "malformed");

    /* ZooKeeper has no words for it. One byte less would be a greeting, and be answered. */
    for (uint32_t size = MIB - 1; size <= MIB; size++) {
        sl_buffer_add_u32(&out, size);
        add_repeated(&out, BYTES("\0"), size);
        sl_buffer reply = exchange(self->ports[SL_DOOR_ZOOKEEPER], sl_buffer_bytes(&out));
        assert_int_equal(reply.size == 0, size == MIB);
        sl_buffer_free(&reply);
        sl_buffer_free(&out);
    }
}

static void a_line_without_an_end_is_refused(void **state)
{
    sl_buffer line = spell_out(&(oversized){"{'op':'", "x", .count = 129 * MIB});
    assert_door_refuses(*state, SL_DOOR_CONTROL, &line, "128 MiB");
}

static void thrift_refuses_deep_and_long_requests(void **state)
{
    sl_buffer out = {.memory = &sl_system_allocator};
    sl_buffer_add(&out, BYTES("\x82\x21\0\3get"));
    add_repeated(&out, BYTES("\x1C"), MIB);
    assert_door_refuses(*state, SL_DOOR_THRIFT, &out, "64 deep");
    sl_buffer_add(&out, BYTES("\x82\x21\0\3get\x19\xFC\x81\x80\x80\x02"));
    add_repeated(&out, BYTES("\0"), 4 * MIB + 1);
    assert_door_refuses(*state, SL_DOOR_THRIFT, &out, "4194304 items");
    sl_buffer_add(&out, BYTES("\x82\x21\0\x80\x02"));
    add_repeated(&out, BYTES("x"), 256);
    assert_door_refuses(*state, SL_DOOR_THRIFT, &out, "name");
}

/* Makes the contents a length-delimited field, behind `before`. */
static void wrap(sl_buffer *contents, sl_bytes before, uint8_t field)
{
    sl_buffer out = {.memory = &sl_system_allocator};
    sl_buffer_add(&out, before);
    if (field > 0)
        sl_buffer_add_u8(&out, (uint8_t)(field << 3 | 2));
    size_t size = contents->size;
    for (; size >= 0x80; size >>= 7)
        sl_buffer_add_u8(&out, (uint8_t)(size | 0x80));
    sl_buffer_add_u8(&out, (uint8_t)size);
    sl_buffer_add(&out, sl_buffer_bytes(contents));
    sl_buffer_swap(contents, &out);
    sl_buffer_free(&out);
}

static void wrap_as_filter(fixture *self, sl_buffer *contents, const char *name)
{
    wrap(contents, encode(&self->c, text(&self->c, "1:'org.apache.hadoop.hbase.filter.%s'", name)), 2);
}

/* Takes the fields of a Scan. */
static void assert_scan_refused(fixture *self, sl_buffer *scan, const char *part)
{
    cluster *c = &self->c;
    wrap(scan, encode(c, text(c, "1{1:1 2:'%s'} 4:1", region_name(c, "t", 0))), 2);
    wrap(scan, BYTES("\x0A\x08\x01\x1A\x04Scan\x20\x01"), 0);
    sl_buffer out = {.memory = &sl_system_allocator};
    wire_add_greeting(&out, "ClientService", WIRE_CODEC);
    sl_buffer_add_u32(&out, (uint32_t)scan->size);
    sl_buffer_add(&out, sl_buffer_bytes(scan));
    sl_buffer_free(scan);
    assert_door_refuses(self, SL_DOOR_RPC, &out, part);
}

static void assert_filter_refused(fixture *self, const char *name, sl_bytes piece, size_t count, int wrappers,
                                  const char *part)
{
    sl_buffer filter = {.memory = &sl_system_allocator};
    add_repeated(&filter, piece, count);
    wrap_as_filter(self, &filter, name);
    for (int i = 0; i < wrappers; i++) {
        wrap(&filter, (sl_bytes){0}, 1);
        wrap_as_filter(self, &filter, "SkipFilter");
    }
    wrap(&filter, (sl_bytes){0}, 5);
    assert_scan_refused(self, &filter, part);
}

static void rpc_refuses_messages_that_would_swell(void **state)
{
    assert_filter_refused(*state, "PrefixFilter", BYTES("\x0A\x01x"), 1, 101, "100");
    assert_filter_refused(*state, "PrefixFilter", BYTES("\x0A\x01x"), 6 * MIB, 0, "16 MB");
    assert_filter_refused(*state, "PrefixFilter", BYTES("\x0A\x01x"), MIB, 99, "256 MB");
    assert_filter_refused(*state, "MultiRowRangeFilter", BYTES("\x0A\0"), 8 * MIB, 0, "too many");
    sl_buffer columns = {.memory = &sl_system_allocator};
    add_repeated(&columns, BYTES("\x0A\x02\x0A\0"), 16 * MIB);
    assert_scan_refused(*state, &columns, "too many");
}

static void assert_file_refused(fixture *self, const char *part)
{
    sl_error err;
    const char *path = self->files->path;
    assert_refusal(sl_bulk_load(self->c.server, "t", &path, 1, &err), &err, part);
}

/* The first block has a true checksum over its false claim. */
static void claim_payload(fixture *self, sl_compression compression, uint32_t size)
{
    sl_error err;
    sl_hfile_options options = default_file_options();
    options.format.compression = compression;
    cell_list cells = {0};
    sl_cell cell = put_cell("r", "q", sl_text("v"));
    cell_list_add(&cells, &cell);
    assert_ok(write_cells(&self->files->env, self->files->path, &options, &cells, &err));
    cell_list_free(&cells);

    sl_buffer file = load_file(self->files->path);
    sl_frame frame;
    sl_bytes packed;
    assert_ok(sl_frame_open((sl_bytes){file.data, (size_t)sl_frame_claimed_size(file.data)}, &frame, &packed,
                            &err));
    size_t whole = file.size;
    frame.payload_size = size;
    file.size = SL_BLOCK_HEADER_SIZE + packed.size;
    sl_frame_seal(&file, 0, &frame);
    save_file(self->files->path, (sl_bytes){file.data, whole});
    sl_buffer_free(&file);
}

static void a_block_that_claims_a_huge_size_is_damage(void **state)
{
    fixture *self = *state;
    for (size_t i = 0; i < SL_COUNT_OF(all_compressions); i++) {
        claim_payload(self, all_compressions[i], INT32_MAX);
        assert_file_refused(self, "the limit is 67108864");
        claim_payload(self, all_compressions[i], 64 * MIB + 1);
        assert_file_refused(self, "the limit is 67108864");
    }
    sl_buffer file = load_file(self->files->path);
    sl_store_u32(file.data + 8, INT32_MAX);
    save_file(self->files->path, sl_buffer_bytes(&file));
    sl_buffer_free(&file);
    assert_file_refused(self, "offset 0");
}

static void an_index_that_claims_endless_levels_is_damage(void **state)
{
    fixture *self = *state;
    claim_payload(self, SL_COMPRESSION_NONE, 0);
    sl_buffer file = load_file(self->files->path);
    /* The last of a field wins, and zeros follow the trailer's message. Field 8 has the levels. */
    uint8_t *size = file.data + file.size - SL_TRAILER_SIZE + strlen("TRABLK\"$");
    assert_true(*size < 0x80 - 6);
    sl_copy(size + 1 + *size, "\x40\xFF\xFF\xFF\xFF\x07", 6);
    *size += 6;
    save_file(self->files->path, sl_buffer_bytes(&file));
    sl_buffer_free(&file);
    assert_file_refused(self, "64 levels");
}

static void a_huge_file_is_not_read_to_be_refused(void **state)
{
    fixture *self = *state;
    save_file(self->files->path, sl_text("<configuration>"));
    assert_int_equal(truncate(self->files->path, (off_t)4096 * MIB), 0);
    assert_file_refused(self, "HFile");
    sl_error err;
    sl_settings settings = {0};
    assert_refusal(
        sl_settings_load_xml(&settings, &(sl_settings){0}, &self->c.arena, self->files->path, &err), &err,
        "16 MiB");
}

static int open_fixture(void **state)
{
    sl_error err;
    fixture *self = *state = calloc(1, sizeof *self);
    self->c.arena.memory = &sl_system_allocator;
    assert_ok(sl_server_open(NULL, &self->c.server, &err));
    furnish(self->c.server);
    assert_ok(open_every_door(self->c.server, self->ports, &err));
    return workspace_make((void **)&self->files);
}

static int close_fixture(void **state)
{
    fixture *self = *state;
    workspace_remove((void **)&self->files);
    sl_server_close(self->c.server);
    sl_arena_free(&self->c.arena);
    free(self);
    return 0;
}

int main(void)
{
#ifdef SANITIZED
    return 77; /* skipped: a sanitizer reserves terabytes */
#endif
    setrlimit(RLIMIT_AS, &(struct rlimit){MEMORY_CAP, MEMORY_CAP});
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_past_a_limit_are_refused),
        cmocka_unit_test(a_long_row_key_times_many_cells_is_refused),
        cmocka_unit_test(json_of_countless_tiny_values_is_refused),
        cmocka_unit_test(frames_that_claim_too_much_are_refused_before_they_arrive),
        cmocka_unit_test(a_line_without_an_end_is_refused),
        cmocka_unit_test(thrift_refuses_deep_and_long_requests),
        cmocka_unit_test(rpc_refuses_messages_that_would_swell),
        cmocka_unit_test(a_block_that_claims_a_huge_size_is_damage),
        cmocka_unit_test(an_index_that_claims_endless_levels_is_damage),
        cmocka_unit_test(a_huge_file_is_not_read_to_be_refused),
        cmocka_unit_test(commas_in_strings_are_not_values),
        /* Last, because malloc keeps the address space. */
        cmocka_unit_test(json_within_the_limits_that_does_not_fit_is_out_of_memory),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
