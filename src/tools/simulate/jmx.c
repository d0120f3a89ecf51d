#include "src/tools/simulate/jmx.h"

#include <math.h>
#include <stdlib.h>

#include "src/engine/schema/names.h"
#include "src/engine/schema/settings.h"
#include "src/observe/json_text.h"
#include "store/base/vector.h"

#define BEAN "Hadoop:service=HBase,name=RegionServer,sub="

enum {
    MOST_TABLES = 30,    /* the busiest; each has up to three entries of traffic */
    ROW_BYTES = 1000,    /* a guess */
    STORED_BYTES = 1036, /* of such a row, with its key */
};

/* Reading. */

static const json_t *bean_named(const json_t *dump, const char *name)
{
    for (size_t i = 0; i < json_array_size(dump); i++) {
        const char *own = sl_text_of(json_array_get(dump, i), "name");
        if (own && strcmp(own, name) == 0)
            return json_array_get(dump, i);
    }
    return NULL;
}

/* With ?description=true, a value comes in an object. */
static double number_in(const json_t *value)
{
    double number = json_number_value(json_is_object(value) ? json_object_get(value, "value") : value);
    return fmin(fmax(number, 0), 0x1p62);
}

static double metric(const json_t *dump, const char *bean, const char *name)
{
    return number_in(json_object_get(bean_named(dump, bean), name));
}

/* Before the object may stand the headers of `curl -i`, or the HTML in which a browser showed it. */
static sl_status parse_page(sl_bytes text, json_t **out, sl_error *err)
{
    static const char key[] = "\"beans\"";
    size_t start = 0, at = 0;
    for (; at + strlen(key) <= text.size && memcmp(text.data + at, key, strlen(key)) != 0; at++)
        start = text.data[at] == '{' ? at : start;
    if (at + strlen(key) > text.size)
        return sl_fail(
            err, SL_ILLEGAL_ARGUMENT,
            "it has no \"beans\"; save a region server's page with curl -o FILE http://HOST:16030/jmx");
    json_error_t error;
    json_t *page = json_loadb((const char *)text.data + start, text.size - start,
                              JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    *out = json_incref(json_object_get(page, "beans"));
    json_decref(page);
    if (!page) {
        for (at = 0; at < start; at++)
            error.line += text.data[at] == '\n';
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "line %d: not JSON: %s", error.line, error.text);
    }
    if (!bean_named(*out, BEAN "Server") || !bean_named(*out, BEAN "Regions"))
        return sl_fail(
            err, SL_ILLEGAL_ARGUMENT,
            "it lacks a region server's beans. Save the whole of /jmx, without ?qry, from a region server "
            "(port 16030) and not from the master");
    return SL_OK;
}

sl_status sl_jmx_parse(sl_bytes text, json_t **out, sl_error *err)
{
    *out = NULL;
    if (text.size > SL_MAX_JMX_SIZE)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "a dump is at most 32 MiB");
    if (text.size < 2 || (sl_load_u16(text.data) != 0xFFFE && sl_load_u16(text.data) != 0xFEFF))
        return parse_page(text, out, err);
    sl_buffer plain = {.memory = &sl_system_allocator}; /* PowerShell's > writes UTF-16 */
    sl_status status = sl_buffer_set(&plain, (sl_bytes){text.data + 2, text.size - 2}, err);
    if (status == SL_OK)
        status = sl_convert_to_utf8(text.data[0] == 0xFF ? "UTF-16LE" : "UTF-16BE", &plain, err);
    if (status == SL_OK)
        status = parse_page(sl_buffer_bytes(&plain), out, err);
    sl_buffer_free(&plain);
    return status;
}

/* Summing the regions by table. */

typedef struct table {
    sl_words name;
    double regions, bytes;
    double gets, scanned_rows, writes; /* in a second */
} table;

typedef SL_VECTOR(table) tables;

/* A region that was opened again counts from zero. */
static double growth(const json_t *regions, const json_t *earlier, const char *region, const char *name)
{
    char key[1024];
    snprintf(key, sizeof key, "%s%s", region, name);
    double now = number_in(json_object_get(regions, key)), then = number_in(json_object_get(earlier, key));
    return now >= then ? now - then : now;
}

/* `region` is "Namespace_N_table_T_region_R_metric_". False for a table of HBase's own, or another metric. */
static bool table_of(const char *region, sl_words *name)
{
    static const char space[] = "Namespace_", middle[] = "_table_", end[] = "_region_";
    const char *own = strstr(region, middle), *after = NULL;
    for (const char *at = own; at && (at = strstr(at + 1, end));)
        after = at;
    if (strncmp(region, space, strlen(space)) != 0 || !after || own <= region + strlen(space) ||
        after <= own + strlen(middle))
        return false;
    *name = sl_say("%.*s:%.*s", (int)(own - region - strlen(space)), region + strlen(space),
                   (int)(after - own - strlen(middle)), own + strlen(middle));
    if (strncmp(name->text, "default:", strlen("default:")) == 0)
        *name = sl_say("%s", name->text + strlen("default:"));
    return strncmp(name->text, "hbase:", strlen("hbase:")) != 0 &&
           sl_check_table_name(name->text, NULL) == SL_OK;
}

static bool sum_regions(const json_t *dump, const json_t *earlier, double seconds, tables *all)
{
    static const char size_metric[] = "_metric_storeFileSize";
    json_t *regions = (json_t *)bean_named(dump, BEAN "Regions"), *places = json_object(), *value;
    const json_t *before = bean_named(earlier, BEAN "Regions");
    const char *key;
    bool had_memory = places;
    json_object_foreach (regions, key, value) {
        size_t size = strlen(key), ending = strlen(size_metric);
        char region[600];
        table found = {0};
        if (size < ending || strcmp(key + size - ending, size_metric) != 0)
            continue;
        snprintf(region, sizeof region, "%.*s_metric_", (int)(size - ending), key);
        if (!had_memory || !table_of(region, &found.name))
            continue;
        const json_t *place = json_object_get(places, found.name.text);
        size_t at = place ? (size_t)json_integer_value(place) : all->count;
        if (at == all->count)
            had_memory = json_object_set_new(places, found.name.text, json_integer((json_int_t)at)) == 0 &&
                         sl_vector_push(&sl_system_allocator, all, found);
        if (at >= all->count)
            continue;
        table *sum = &all->items[at];
        double gets = growth(regions, before, region, "getCount");
        sum->regions++;
        sum->bytes += number_in(value);
        sum->gets += gets / seconds;
        sum->scanned_rows += fmax(growth(regions, before, region, "readRequestCount") - gets, 0) / seconds;
        sum->writes += growth(regions, before, region, "writeRequestCount") / seconds;
    }
    json_decref(places);
    return had_memory;
}

/* Writing. */

static const double least_rate = 0.01;

/* A row of a scan costs far less than a get. */
static double business_of(const table *each)
{
    return each->gets + each->writes + each->scanned_rows / 50;
}

static bool is_busy(const table *each)
{
    return fmax(fmax(each->gets, each->writes), each->scanned_rows) >= least_rate;
}

static int busiest_first(const void *a, const void *b)
{
    const table *left = a, *right = b;
    int order = is_busy(left) != is_busy(right) ? is_busy(right) - is_busy(left)
                                                : SL_ORDER(business_of(right), business_of(left));
    return order != 0 ? order : strcmp(left->name.text, right->name.text);
}

static sl_words say_rate(double rate)
{
    return sl_say(rate >= 100 ? "%.0f/s" : "%.3g/s", rate);
}

static void write_server(sl_buffer *out, const json_t *dump)
{
    const char *bean = BEAN "Server";
    double heap = metric(dump, bean, "l1CacheSize") + metric(dump, bean, "l1CacheFreeSize");
    double buckets = metric(dump, bean, "l2CacheSize") + metric(dump, bean, "l2CacheFreeSize");
    if (heap + buckets == 0)
        heap = metric(dump, bean, "blockCacheSize") + metric(dump, bean, "blockCacheFreeSize");
    sl_buffer_printf(out, "server:\n  settings:\n");
    sl_buffer_printf(
        out, heap > 0 ? "    hfile.block.cache.memory.size: %.0f\n" : "    hfile.block.cache.size: %.0f\n",
        heap);
    if (buckets > 0)
        sl_buffer_printf(out, "    hbase.bucketcache.ioengine: offheap\n    hbase.bucketcache.size: %.0f\n",
                         ceil(buckets / 0x1p20));
    /* HBase's own size classes need 29 MB. */
    if (buckets > 0 && buckets < 29 * 0x1p20)
        sl_buffer_printf(out, "    hbase.bucketcache.bucket.sizes: 68608 # guess\n");
    sl_buffer_printf(out, "    hbase.regionserver.handler.count: 30 # guess\n"
                          "  disks: {count: 12, seek: 8ms, bandwidth: 150MB/s, read_ahead: 4MB} # guess\n");
    double cores = metric(dump, "java.lang:type=OperatingSystem", "AvailableProcessors");
    if (cores >= 1)
        sl_buffer_printf(out, "  cpu: {cores: %.0f}\n", cores);
}

static void write_tables_and_traffic(sl_buffer *out, const tables *all, double duration)
{
    sl_buffer_printf(out, "tables: # guess: row_bytes, and so rows, which make up the size of the files\n");
    for (const table *each = all->items; each < all->items + all->count; each++) {
        double rows = fmax(round(each->bytes / STORED_BYTES), each->regions);
        sl_buffer_printf(out, "  - {name: '%s', rows: %.0f, row_bytes: %d, regions: %.0f}\n", each->name.text,
                         rows, ROW_BYTES, each->regions);
    }
    sl_buffer_printf(out, "traffic: # guess: keys, caching and from\n");
    for (const table *each = all->items; each < all->items + all->count; each++) {
        const char *name = each->name.text;
        if (each->gets >= least_rate)
            sl_buffer_printf(out, "  - {name: 'get %s', get: '%s', rate: %s, keys: zipfian}\n", name, name,
                             say_rate(each->gets).text);
        if (each->writes >= least_rate)
            sl_buffer_printf(out, "  - {name: 'put %s', put: '%s', rate: %s}\n", name, name,
                             say_rate(each->writes).text);
        if (each->scanned_rows >= least_rate)
            sl_buffer_printf(out, "  - {name: 'scan %s', scan: '%s', rate: %s, caching: 1000, from: %.0fs}\n",
                             name, name, say_rate(each->scanned_rows).text, floor(duration / 2));
    }
}

/* Half an hour, or less if that would take long to simulate. */
static double duration_for(const tables *all)
{
    double calls = 0;
    for (const table *each = all->items; each < all->items + all->count; each++)
        calls += business_of(each) + 2 * each->writes;
    return fmax(fmin(1800, floor(3e6 / calls)), 2);
}

sl_status sl_jmx_draft(const json_t *dump, const json_t *other, sl_buffer *out, sl_error *err)
{
    static const char runtime[] = "java.lang:type=Runtime", started[] = "regionServerStartTime";
    double seconds = (metric(dump, runtime, "Uptime") - metric(other, runtime, "Uptime")) / 1000;
    if (!bean_named(dump, runtime) || (other && !bean_named(other, runtime)))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "a dump lacks %s, which has the time; save /jmx without ?qry, from HBase and not from "
                       "scanlab",
                       runtime);
    if (other && metric(dump, BEAN "Server", started) != metric(other, BEAN "Server", started))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "the dumps are of two servers, or the server restarted between them");
    if (seconds < 0 && other)
        return sl_jmx_draft(other, dump, out, err);
    if (seconds < 1)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "the dumps cover less than a second; take them a minute apart");
    tables all = {0};
    sl_status status = sum_regions(dump, other, seconds, &all) ? SL_OK : sl_out_of_memory(err);
    size_t found = all.count;
    if (found > 0)
        qsort(all.items, found, sizeof *all.items, busiest_first);
    while (all.count > 0 && (all.count > MOST_TABLES || !is_busy(&all.items[all.count - 1])))
        all.count--;
    if (status == SL_OK && all.count == 0)
        status = sl_fail(err, SL_ILLEGAL_ARGUMENT,
                         "no table was read or written in the %.0f s that the metrics cover", seconds);
    if (status == SL_OK) {
        sl_buffer_printf(
            out,
            "# A first workload, from /jmx. Correct each guess: the page does not hold those.\n"
            "# Rates are means over the %.0f s %s.\n# It has the busiest %zu of the server's %zu tables.\n"
            "duration: %.0fs\nseed: 1\n",
            seconds,
            other ? "between the dumps" : "since the server started. For a busy time, give two dumps from it",
            all.count, found, duration_for(&all));
        write_server(out, dump);
        write_tables_and_traffic(out, &all, duration_for(&all));
    }
    sl_vector_free(&sl_system_allocator, &all);
    return status;
}
