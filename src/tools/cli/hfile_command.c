#include "src/tools/cli/commands.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "src/tools/cli/options.h"
#include "store/hfile/hfile.h"

static const char usage[] =
    "Usage: scanlab hfile dump [--all] FILE\n"
    "       scanlab hfile info FILE\n"
    "\n"
    "  dump   Print a line for each cell: row, family:qualifier, timestamp, type and value.\n"
    "         --all adds the sequence id and the tags.\n"
    "  info   Print a summary of the file.\n";

static sl_status print(const sl_buffer *text, sl_error *err)
{
    if (text->failed)
        return sl_out_of_memory(err);
    bool written = fwrite(text->data, 1, text->size, stdout) == text->size;
    return written ? SL_OK : sl_fail_system(err, errno, "cannot write", "the output");
}

static void add_key(sl_buffer *text, const sl_cell *cell, char separator)
{
    sl_escape(text, sl_cell_row(cell));
    sl_buffer_add_u8(text, (uint8_t)separator);
    sl_escape(text, sl_cell_family(cell));
    sl_buffer_add_u8(text, ':');
    sl_escape(text, sl_cell_qualifier(cell));
}

typedef struct dumper {
    sl_buffer *line;
    bool all;
} dumper;

static sl_status dump_cell(void *context, const sl_cell *cell, sl_error *err)
{
    const dumper *dump = context;
    sl_buffer *line = dump->line;
    sl_buffer_clear(line);
    add_key(line, cell, '\t');
    sl_buffer_printf(line, "\t%" PRId64 "\t%s\t", cell->timestamp, sl_cell_type_name(cell->type));
    sl_escape(line, sl_cell_value(cell));
    if (dump->all) {
        sl_buffer_printf(line, "\t%" PRId64 "\t", cell->sequence_id);
        sl_escape(line, sl_cell_tags(cell));
    }
    sl_buffer_add_u8(line, '\n');
    return print(line, err);
}

/* What only the blocks can tell. */
typedef struct block_totals {
    const sl_hfile *hfile;
    uint64_t data_blocks, stored_bytes, payload_bytes, lower_index_blocks;
    sl_buffer first_key_storage;
    sl_cell first_key;
} block_totals;

static sl_status count_block(void *context, const sl_block *block, sl_error *err)
{
    block_totals *seen = context;
    seen->lower_index_blocks += block->cached.kind == SL_KIND_INDEX;
    if (block->type != SL_BLOCK_DATA)
        return SL_OK;
    seen->stored_bytes += block->disk_size;
    seen->payload_bytes += block->payload_size;
    if (seen->data_blocks++ > 0)
        return SL_OK;
    sl_cell first;
    sl_block_cell(block, &seen->hfile->format, 0, &first);
    return sl_cell_copy_key(&first, &seen->first_key_storage, &seen->first_key, err);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void describe_format(sl_buffer *text, const sl_hfile *hfile)
{
    const sl_block_format *format = &hfile->format;
    sl_buffer_printf(text, "version        %" PRIu32 ".%" PRIu32 "\n", hfile->major_version,
                     hfile->minor_version);
    sl_buffer_printf(text, "size           %" PRId64 " bytes\n", hfile->size);
    sl_buffer_printf(text, "cells          %" PRId64 "\n", hfile->cell_count);
    sl_buffer_printf(text, "compression    %s\n", sl_names_get(&sl_compression_names, format->compression));
    sl_buffer_printf(text, "encoding       %s\n", sl_names_get(&sl_encoding_names, format->encoding));
    if (format->has_tags)
        sl_buffer_printf(text, "tags           up to %" PRIu32 " bytes a cell%s\n", hfile->max_tags_size,
                         format->compressed_tags ? ", with a dictionary" : "");
    else
        sl_buffer_printf(text, "tags           none\n");
}

static void describe_blocks(sl_buffer *text, const block_totals *seen)
{
    uint32_t levels = seen->hfile->index_levels;
    sl_buffer_printf(text, "data blocks    %" PRIu64 " (%" PRIu64 " bytes on disk, %" PRIu64 " of payload)\n",
                     seen->data_blocks, seen->stored_bytes, seen->payload_bytes);
    sl_buffer_printf(text, "index          %" PRIu32 " level%s, %" PRIu64 " block%s below the root\n", levels,
                     plural(levels), seen->lower_index_blocks, plural(seen->lower_index_blocks));
}

static void describe_bloom(sl_buffer *text, const char *label, const sl_bloom *bloom)
{
    sl_buffer_printf(text, "%-15s%s", label, sl_names_get(&sl_bloom_type_names, bloom->type));
    if (bloom->type == SL_BLOOM_ROW_PREFIX)
        sl_buffer_printf(text, " %" PRIu32, bloom->prefix_size);
    if (bloom->type != SL_BLOOM_NONE)
        sl_buffer_printf(text, ", %zu chunk%s, %" PRIu32 " hashes", bloom->chunk_count,
                         plural(bloom->chunk_count), bloom->hash_count);
    sl_buffer_add_u8(text, '\n');
}

static void describe_key(sl_buffer *text, const char *label, const sl_cell *key)
{
    sl_buffer_printf(text, "%-15s", label);
    add_key(text, key, ' ');
    sl_buffer_printf(text, " %" PRId64 " %s\n", key->timestamp, sl_cell_type_name(key->type));
}

/* Leaves out what the file does not say. */
static void describe_ranges(sl_buffer *text, const block_totals *seen)
{
    const sl_hfile *hfile = seen->hfile;
    if (hfile->cell_count > 0) {
        describe_key(text, "first key", &seen->first_key);
        describe_key(text, "last key", &hfile->last_key);
    }
    if (hfile->cell_count > 0 && hfile->has_time_span)
        sl_buffer_printf(text, "time range     %" PRId64 " to %" PRId64 "\n", hfile->time_span.oldest,
                         hfile->time_span.newest);
    if (hfile->max_sequence_id >= 0)
        sl_buffer_printf(text, "sequence id    %" PRId64 "%s\n", hfile->max_sequence_id,
                         hfile->major_compaction ? ", from a major compaction" : "");
}

static sl_status print_info(const sl_hfile *hfile, sl_buffer *text, sl_error *err)
{
    block_totals seen = {.hfile = hfile, .first_key_storage.memory = text->memory};
    sl_status status = sl_hfile_each_block(hfile, count_block, &seen, err);
    if (status == SL_OK) {
        describe_format(text, hfile);
        describe_blocks(text, &seen);
        describe_bloom(text, "bloom", &hfile->general_bloom);
        describe_bloom(text, "delete bloom", &hfile->delete_bloom);
        describe_ranges(text, &seen);
        status = print(text, err);
    }
    sl_buffer_free(&seen.first_key_storage);
    return status;
}

static int run(void *context, sl_arguments *arguments)
{
    bool all = *(bool *)context;
    const char *action = arguments->count == 2 ? arguments->operands[0] : "";
    bool dumps = strcmp(action, "dump") == 0;
    if (!dumps && (all || strcmp(action, "info") != 0))
        return sl_cli_misuse(usage, "hfile takes dump, dump --all or info, and one file");
    sl_env env = sl_system_env();
    sl_buffer text = {.memory = &env.memory};
    sl_error err;
    sl_hfile *hfile;
    sl_status status = sl_hfile_open(&env, arguments->operands[1], &hfile, &err);
    if (status == SL_OK)
        status = dumps ? sl_hfile_each_cell(hfile, dump_cell, &(dumper){&text, all}, &err)
                       : print_info(hfile, &text, &err);
    sl_hfile_close(hfile);
    sl_buffer_free(&text);
    return status == SL_OK ? SL_EXIT_OK : sl_cli_fail("%s", err.message);
}

int sl_cli_hfile(int argc, char **argv)
{
    bool all = false;
    const sl_option known[] = {{"all", .flag = &all}, {0}};
    return sl_cli_run(&(sl_command){usage, known, run, &all, .has_server_options = false}, argc, argv);
}
