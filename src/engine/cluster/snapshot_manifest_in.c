/* Reads a snapshot that HBase wrote. Nothing in its files is trusted, least of all a name that becomes a
 * path.
 */
#include <errno.h>
#include <inttypes.h>
#include <md5.h>
#include <stdlib.h>

#include "src/engine/cluster/descriptors.h"
#include "src/engine/cluster/snapshot_manifest.h"
#include "src/engine/schema/names.h"

enum {
    LARGEST_FILE = 64 * 1024 * 1024, /* as HBase's snapshot.manifest.size.limit */
    SPARE_MEMORY = 512 * 1024 * 1024,
    MOST_FILES_IN_REGION = 10000,
    LONGEST_HEX = 200,
};

#define LAST_SEQUENCE_ID (INT64_C(1) << 60)

typedef struct reader {
    sl_composer composer;
    sl_catalog *catalog;
    sl_directory root; /* only its path: it is neither locked nor written to */
    const char *name, *table;
    sl_error *err;
} reader;

#define corrupt(self, ...) sl_fail((self)->err, SL_CORRUPT_SNAPSHOT, __VA_ARGS__)

/* NULL if it holds a zero byte. */
static const char *text_of(const reader *self, sl_bytes bytes)
{
    const char *text = (const char *)sl_compose_bytes(self->composer, bytes).data;
    return *self->composer.failed || strlen(text) == bytes.size ? text : NULL;
}

/* The user may name the root, the snapshot's own folder, or the one between. */
static sl_status find_root(const char *folder, sl_path *root, sl_error *err)
{
    const char *local = sl_local_path(folder);
    if (!local)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "%s is not on this machine: copy the export to a local folder", folder);
    if (!realpath(local, root->text))
        return sl_fail_system(err, errno, "cannot open", folder);
    char *inner = strstr(root->text, "/" SL_SNAPSHOTS_FOLDER);
    if (inner && strchr("/", inner[strlen("/" SL_SNAPSHOTS_FOLDER)]))
        *inner = '\0';
    return SL_OK;
}

static sl_status check_exists(const reader *self)
{
    sl_path path, draft;
    sl_status status =
        sl_directory_path(&self->root, &path, self->err, SL_SNAPSHOTS_FOLDER "/%s", self->name);
    if (status != SL_OK ||
        (status = sl_path_stat(self->root.env, path.text, true, NULL, self->err)) != SL_END)
        return status;
    if (sl_directory_path(&self->root, &draft, NULL, SL_SNAPSHOTS_FOLDER "/.tmp/%s", self->name) == SL_OK &&
        sl_path_stat(self->root.env, draft.text, true, NULL, NULL) == SL_OK)
        return corrupt(self, "its export has not finished: it is still in %s", draft.text);
    return sl_fail(self->err, SL_NO_SUCH_SNAPSHOT, "there is no %s", path.text);
}

static sl_status read_message(const reader *self, const char *name, const ProtobufCMessageDescriptor *type,
                              ProtobufCMessage **out)
{
    sl_path path;
    sl_file file = {0};
    int64_t size = 0;
    sl_status status =
        sl_directory_path(&self->root, &path, self->err, SL_SNAPSHOTS_FOLDER "/%s/%s", self->name, name);
    if (status == SL_OK)
        status = sl_file_open(&file, self->root.env, path.text, &size, self->err);
    if (status == SL_OK && size > LARGEST_FILE)
        status = sl_fail(self->err, SL_UNSUPPORTED, "%s is larger than 64 MiB", path.text);
    uint8_t *bytes = status == SL_OK ? sl_alloc(self->catalog->memory, (size_t)size + 1) : NULL;
    if (status == SL_OK)
        status = bytes ? sl_file_read(&file, 0, bytes, (size_t)size, self->err) : sl_out_of_memory(self->err);
    sl_file_close(&file);
    if (status == SL_OK) {
        status =
            sl_message_unpack(type, (sl_bytes){bytes, (size_t)size}, SPARE_MEMORY, self->composer.arena, out);
        if (status != SL_OK)
            status = status == SL_NO_MEMORY ? sl_out_of_memory(self->err)
                                            : corrupt(self, "%s is damaged or cut short", path.text);
    }
    sl_free(self->catalog->memory, bytes);
    return status;
}

/* ---- Files ---- */

/* Where a name in the manifest leads. */
typedef struct file_name {
    const char *table, *region, *file;
    int64_t bulk_sequence_id;
} file_name;

/* What follows the hexadecimal digits at the start, or NULL if there are none. */
static char *after_hex(char *text)
{
    size_t count = strspn(text, "0123456789abcdef");
    return count > 0 && count <= LONGEST_HEX ? text + count : NULL;
}

/* Cuts `text` up. `name` starts with the table and the region that list it. */
static bool parse_name(char *text, bool is_half, file_name *name)
{
    char *end = is_half ? strrchr(text, '.') : NULL;
    if (is_half) {
        if (!end)
            return false;
        *end = '\0';
        name->region = end + 1;
        if (!(end = after_hex(end + 1)) || *end)
            return false;
    }
    if ((end = strrchr(text, '='))) {
        *end = '\0';
        char *colon = strchr(text, '=');
        if (colon)
            *colon = ':';
        name->table = text;
        name->region = end + 1;
        if (sl_check_table_name(text, NULL) != SL_OK || !(end = after_hex(end + 1)) || *end != '-')
            return false;
        *end = '\0';
        text = end + 1;
    }
    name->file = text;
    name->bulk_sequence_id = -1;
    if (!(end = after_hex(text)) || strncmp(end, SL_BULK_MARK, strlen(SL_BULK_MARK)) != 0)
        return end && !*end;
    end += strlen(SL_BULK_MARK);
    size_t digits = strspn(end, "0123456789");
    name->bulk_sequence_id = strtoll(end, NULL, 10);
    return digits > 0 && digits <= 18 && strcmp(end + digits, "_") == 0;
}

static sl_status locate(const reader *self, const file_name *name, const char *family, sl_path *path)
{
    static const char *const places[] = {"", ".tmp/", SL_ARCHIVE_FOLDER "/"};
    sl_bytes space = sl_table_namespace(name->table);
    for (size_t i = 0; i < SL_COUNT_OF(places); i++) {
        sl_status status = sl_directory_path(
            &self->root, path, self->err, "%s" SL_DATA_NAME "/%.*s/%s/%s/%s/%s", places[i], (int)space.size,
            (const char *)space.data, sl_table_qualifier(name->table), name->region, family, name->file);
        if (status != SL_OK ||
            (status = sl_path_stat(self->root.env, path->text, true, NULL, self->err)) != SL_END)
            return status;
    }
    return corrupt(self, "a file is in neither data nor archive: %s", path->text);
}

/* Whether the rows that the region would read from the file are its own. */
static bool fits(const sl_hfile *hfile, const sl_store_file_info *info, const sl_snapshot_region *region)
{
    sl_bytes start = sl_field_bytes(region->start), end = sl_field_bytes(region->end);
    bool cut_below = info->part == SL_TOP_HALF && sl_bytes_compare(info->split_row, start) >= 0;
    bool cut_above = info->part == SL_BOTTOM_HALF && sl_bytes_compare(info->split_row, end) <= 0;
    return hfile->root_count == 0 ||
           sl_hfile_lies_within(hfile, cut_below ? (sl_bytes){0} : start, cut_above ? (sl_bytes){0} : end);
}

static sl_status check_file(const reader *self, const sl_hfile *hfile, const SlPb__ListedFile *listed,
                            const sl_store_file_info *info, const sl_snapshot_region *region)
{
    const char *path = hfile->file.path;
    if (listed->has_size && !listed->half && listed->size != (uint64_t)hfile->size)
        return corrupt(self, "%s has %" PRId64 " bytes, where the manifest says %" PRIu64, path, hfile->size,
                       listed->size);
    if (hfile->format.meta_order || !fits(hfile, info, region))
        return corrupt(self, "%s has rows outside its region", path);
    if (hfile->max_sequence_id > LAST_SEQUENCE_ID || hfile->max_cell_sequence_id > LAST_SEQUENCE_ID)
        return corrupt(self, "%s has a sequence id above 2^60", path);
    return SL_OK;
}

static bool read_half(const SlPb__HalfReference *half, sl_store_file_info *info)
{
    sl_bytes key = sl_field_bytes(half->split_key);
    if (key.size < 2 || sl_load_u16(key.data) > SL_MAX_ROW_SIZE || sl_load_u16(key.data) > key.size - 2)
        return false;
    info->part = half->bottom ? SL_BOTTOM_HALF : SL_TOP_HALF;
    info->split_row = (sl_bytes){key.data + 2, sl_load_u16(key.data)};
    return half->bottom == 0 || half->bottom == 1;
}

static sl_status read_file(const reader *self, sl_snapshot_region *region, const char *region_name,
                           const char *family, const SlPb__ListedFile *listed)
{
    file_name name = {.table = self->table, .region = region_name};
    sl_store_file_info info = {.linked = true};
    char *text = (char *)text_of(self, sl_field_bytes(listed->name));
    if (*self->composer.failed)
        return sl_out_of_memory(self->err);
    if (!text || !parse_name(text, listed->half, &name) || (listed->half && !read_half(listed->half, &info)))
        return corrupt(self, "its manifest lists \"%s\", which is no store file, link or reference",
                       sl_show(sl_field_bytes(listed->name)).text);
    if (region->n_files >= MOST_FILES_IN_REGION)
        return sl_fail(self->err, SL_UNSUPPORTED, "a region has more than %d files", MOST_FILES_IN_REGION);
    sl_path path;
    sl_hfile *hfile = NULL;
    sl_status status = locate(self, &name, family, &path);
    if (status == SL_OK)
        status = sl_hfile_open(self->root.env, path.text, &hfile, self->err);
    if (status == SL_OK)
        status = sl_hfile_check_family(hfile, sl_text(family), self->err);
    if (status == SL_OK)
        status = check_file(self, hfile, listed, &info, region);
    sl_region_host *host = self->catalog->host;
    if (status == SL_OK && !(info.shared = sl_shared_file_at(&host->shared_files, path.text,
                                                             sl_manifest_new_id(host->manifest), true)))
        status = sl_out_of_memory(self->err);
    if (status == SL_OK) {
        info.keeps_sequence_ids = hfile->keeps_sequence_ids;
        info.bulk_sequence_id =
            name.bulk_sequence_id + (name.bulk_sequence_id >= 0 && info.keeps_sequence_ids);
        sl_add_snapshot_file(self->composer, region, sl_compose_bytes(self->composer, sl_text(family)), &info,
                             hfile);
        sl_shared_file_drop(info.shared);
    }
    sl_hfile_close(hfile);
    return status;
}

/* ---- Regions ---- */

/* The manifest has no checksum. Damage to a field's number would quietly drop the files under it. */
static bool has_unknown_parts(const SlPb__RegionManifest *listed)
{
    bool found = listed->base.n_unknown_fields > 0;
    for (size_t i = 0; i < listed->n_families; i++)
        found |= listed->families[i]->base.n_unknown_fields > 0;
    return found;
}

static sl_status read_region(const reader *self, const SlPb__RegionManifest *listed, const sl_schema *schema,
                             sl_snapshot_region *region)
{
    if (has_unknown_parts(listed))
        return corrupt(self, "its manifest is damaged: the region at \"%s\" has unknown fields",
                       sl_show(sl_field_bytes(region->start)).text);
    char name[MD5_DIGEST_STRING_LENGTH];
    sl_encode_region_name(self->table, sl_field_bytes(region->start), listed->region->region_id, name);
    sl_status status = SL_OK;
    for (size_t i = 0; i < listed->n_families && status == SL_OK; i++) {
        const SlPb__FamilyFiles *files = listed->families[i];
        const sl_schema_family *family = sl_schema_find_family(schema, sl_field_bytes(files->family));
        if (!family && files->n_files > 0)
            return corrupt(self, "it has files of the family \"%s\", which its table lacks",
                           sl_show(sl_field_bytes(files->family)).text);
        for (size_t f = 0; f < files->n_files && status == SL_OK; f++)
            status = read_file(self, region, name, family->name, files->files[f]);
    }
    return status;
}

/* HBase lists a table's MOB files as those of a region that holds no rows. */
static bool is_mob_region(const SlPb__RegionInfo *info)
{
    return info->region_id == 0 && sl_bytes_equal(sl_field_bytes(info->start_key), sl_text(".mob"));
}

static int start_order(const void *a, const void *b)
{
    return sl_bytes_compare(sl_field_bytes((*(SlPb__RegionManifest *const *)a)->region->start_key),
                            sl_field_bytes((*(SlPb__RegionManifest *const *)b)->region->start_key));
}

/* Leaves only the regions that hold rows, in their order. Together they must hold each row once. */
static sl_status sort_regions(const reader *self, SlPb__DataManifest *manifest)
{
    size_t count = 0;
    for (size_t i = 0; i < manifest->n_regions; i++) {
        SlPb__RegionManifest *listed = manifest->regions[i];
        for (size_t f = 0; is_mob_region(listed->region) && f < listed->n_families; f++)
            if (listed->families[f]->n_files > 0)
                return sl_fail(self->err, SL_UNSUPPORTED,
                               "the family %s has MOB files, which scanlab cannot read",
                               sl_show(sl_field_bytes(listed->families[f]->family)).text);
        if (!is_mob_region(listed->region) && !listed->region->split && listed->region->replica_id == 0)
            manifest->regions[count++] = listed;
    }
    manifest->n_regions = count;
    if (count > 0)
        qsort(manifest->regions, count, sizeof(SlPb__RegionManifest *), start_order);
    sl_bytes reached = {0};
    bool whole = count > 0;
    for (size_t i = 0; i < count && whole; i++) {
        const SlPb__RegionInfo *info = manifest->regions[i]->region;
        whole = sl_continues_table(&reached, sl_field_bytes(info->start_key), sl_field_bytes(info->end_key),
                                   i + 1 == count);
    }
    return whole ? SL_OK
                 : corrupt(self, "its regions have a gap or an overlap at \"%s\": is its manifest cut short?",
                           sl_show(reached).text);
}

static sl_status read_regions(const reader *self, SlPb__DataManifest *manifest, sl_snapshot_record *record)
{
    sl_schema *schema = sl_read_table_descriptor(self->composer, self->table, manifest->table);
    sl_status status = sl_builder_status(schema, self->err);
    if (status == SL_OK)
        status = sort_regions(self, manifest);
    for (size_t i = 0; i < manifest->n_regions && status == SL_OK; i++) {
        sl_snapshot_region *region = sl_compose(self->composer, &sl_pb__snapshot_record__region__descriptor);
        region->id = sl_manifest_new_id(self->catalog->host->manifest);
        region->start = manifest->regions[i]->region->start_key;
        region->end = manifest->regions[i]->region->end_key;
        sl_compose_append(self->composer, &record->regions, &record->n_regions, region);
        status = *self->composer.failed ? sl_out_of_memory(self->err)
                                        : read_region(self, manifest->regions[i], schema, region);
    }
    sl_schema_free(schema);
    return status;
}

static sl_status read_info(reader *self, sl_snapshot_record *record)
{
    ProtobufCMessage *message;
    sl_status status = read_message(self, SL_SNAPSHOT_INFO_NAME, &sl_pb__snapshot_info__descriptor, &message);
    if (status != SL_OK)
        return status;
    SlPb__SnapshotInfo *info = record->info = (SlPb__SnapshotInfo *)message;
    const char *table = text_of(self, sl_field_bytes(info->table));
    if (*self->composer.failed)
        return sl_out_of_memory(self->err);
    if (sl_check_table_name(table, NULL) != SL_OK || (uint32_t)info->type > SL_SNAPSHOT_SKIP_FLUSH)
        return corrupt(self, "its " SL_SNAPSHOT_INFO_NAME " is damaged: it has no legal table or type");
    if (info->version != SL_SNAPSHOT_VERSION)
        return sl_fail(self->err, SL_UNSUPPORTED,
                       "its " SL_SNAPSHOT_INFO_NAME " is cut short, or it has another layout than version 2, "
                       "which HBase has written since 1.0");
    self->table = sl_table_short_name(table);
    info->table = sl_bytes_field(sl_text(self->table));
    info->name = sl_bytes_field(sl_text(self->name)); /* its folder may have been renamed */
    info->ttl = 0;                                    /* it is opened in order to be read, however old */
    info->base.n_unknown_fields = 0;                  /* such as its table's permissions */
    return SL_OK;
}

sl_status sl_read_exported_snapshot(sl_composer composer, sl_catalog *catalog, const char *folder,
                                    const char *name, sl_snapshot_record *record, sl_error *err)
{
    sl_path root;
    reader self = {
        composer, catalog, {.env = catalog->host->directory->env, .path = root.text}, name, .err = err};
    ProtobufCMessage *message;
    sl_status status = find_root(folder, &root, err);
    if (status == SL_OK)
        status = check_exists(&self);
    if (status == SL_OK)
        status = read_info(&self, record);
    if (status == SL_OK)
        status = read_message(&self, SL_DATA_MANIFEST_NAME, &sl_pb__data_manifest__descriptor, &message);
    if (status != SL_OK)
        return status;
    record->folder = (char *)sl_compose_bytes(composer, sl_text(root.text)).data;
    record->table = ((SlPb__DataManifest *)message)->table;
    return read_regions(&self, (SlPb__DataManifest *)message, record);
}
