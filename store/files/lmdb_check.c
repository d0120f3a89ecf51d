#include "store/files/lmdb_check.h"

#include <errno.h>
#include <lmdb.h>
#include <sys/mman.h>

#include "store/base/bytes.h"

/* Version 1 of LMDB's file format, which is in the machine's own byte order and word size. */
#define MAGIC UINT32_C(0xBEEFC0DE)
#define NO_PAGE SIZE_MAX

enum {
    DATA_VERSION = 1,
    BRANCH_PAGE = 1,
    LEAF_PAGE = 2,
    OVERFLOW_PAGE = 4,
    META_PAGE = 8,
    VALUE_OVERFLOWS = 1,
    TREE_OPTIONS = 0xFF, /* the other flags of the free tree are the environment's */
    META_PAGES = 2,
    SMALLEST_PAGE = 512,
    LARGEST_PAGE = 32768,
    DEEPEST_TREE = 32,
    UNWRITTEN_PAGES = 65536, /* free pages may lie past the file's end, but not this many */
};

typedef struct page_header {
    size_t number;
    uint16_t unused, flags;
    union {
        struct {
            uint16_t offsets_end, nodes_start;
        };
        uint32_t overflow_pages;
    };
} page_header;

typedef struct tree {
    uint32_t page_size; /* in the free tree only */
    uint16_t flags, depth;
    size_t branch_pages, leaf_pages, overflow_pages, entries, root;
} tree;

typedef struct meta_page {
    page_header header;
    uint32_t magic, version;
    size_t address, map_size;
    tree free, main;
    size_t last_page, transaction;
} meta_page;

typedef struct node_header {
    uint32_t size; /* of the value. In a branch, this and `flags` are the child's number. */
    uint16_t flags, key_size;
} node_header;

typedef struct node {
    node_header header;
    sl_bytes key;
    const uint8_t *value;
} node;

typedef struct checker {
    sl_bytes file;
    size_t page_size, page_count;
    uint8_t *claimed; /* a flag for each page */
    bool in_free_tree;
    sl_bytes reached; /* the last key met, in a leaf or a branch */
    bool reached_in_leaf;
} checker;

static size_t load_word(const uint8_t *at)
{
    size_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* No page has two uses, which also rules out cycles. */
static bool claim(checker *self, size_t number)
{
    return number >= META_PAGES && number < self->page_count && !self->claimed[number]++;
}

static const page_header *claim_page(checker *self, size_t number, uint16_t kind)
{
    if (number >= self->file.size / self->page_size || !claim(self, number))
        return NULL;
    const page_header *page = (const page_header *)(self->file.data + number * self->page_size);
    return page->number == number && page->flags == kind ? page : NULL;
}

static const uint8_t *claim_overflow(checker *self, size_t number, size_t size)
{
    const page_header *page = claim_page(self, number, OVERFLOW_PAGE);
    if (!page || page->overflow_pages > self->file.size / self->page_size - number ||
        sizeof *page + size > page->overflow_pages * self->page_size)
        return NULL;
    for (size_t i = 1; i < page->overflow_pages; i++)
        if (!claim(self, number + i))
            return NULL;
    return (const uint8_t *)(page + 1);
}

/* A count, then that many page numbers, descending. */
static bool claim_free_pages(checker *self, const uint8_t *list, size_t size)
{
    size_t words = size / sizeof(size_t), previous = NO_PAGE;
    if (words == 0 || load_word(list) >= words)
        return false;
    for (size_t i = 1; i <= load_word(list); i++) {
        size_t number = load_word(list + i * sizeof(size_t));
        if (number >= previous || !claim(self, number))
            return false;
        previous = number;
    }
    return true;
}

/* Keys ascend, and a branch's key lies between the leaves on its two sides. */
static bool reach(checker *self, sl_bytes key, bool in_leaf)
{
    if (key.size == 0 || (self->in_free_tree && key.size != sizeof(size_t)))
        return false;
    bool sound = true;
    if (self->reached.size > 0) {
        bool equal = sl_bytes_equal(self->reached, key);
        bool ascends = self->in_free_tree ? load_word(self->reached.data) < load_word(key.data)
                                          : sl_bytes_compare(self->reached, key) < 0;
        sound = ascends || (equal && !self->reached_in_leaf);
    }
    self->reached = key;
    self->reached_in_leaf = in_leaf;
    return sound;
}

/* Returns the room that the node takes, or 0 if it does not lie within the page. */
static size_t read_node(const checker *self, const page_header *page, size_t index, node *out)
{
    size_t offset = ((const uint16_t *)(page + 1))[index];
    if (offset < page->nodes_start || offset % 2 != 0 || offset + sizeof out->header > self->page_size)
        return 0;
    const uint8_t *start = (const uint8_t *)page + offset;
    memcpy(&out->header, start, sizeof out->header);
    uint64_t size = sizeof out->header + out->header.key_size;
    if (page->flags == LEAF_PAGE)
        size += out->header.flags == VALUE_OVERFLOWS ? sizeof(size_t) : out->header.size;
    if (offset + size > self->page_size)
        return 0;
    out->key = (sl_bytes){start + sizeof out->header, out->header.key_size};
    out->value = out->key.data + out->key.size;
    return size + size % 2;
}

static bool check_entry(checker *self, const node *entry)
{
    if (entry->header.flags > VALUE_OVERFLOWS || !reach(self, entry->key, true))
        return false;
    const uint8_t *value = entry->header.flags == VALUE_OVERFLOWS
                               ? claim_overflow(self, load_word(entry->value), entry->header.size)
                               : entry->value;
    return value && (!self->in_free_tree || claim_free_pages(self, value, entry->header.size));
}

static bool check_page(checker *self, size_t number, int levels)
{
    bool leaf = levels == 1;
    const page_header *page = claim_page(self, number, leaf ? LEAF_PAGE : BRANCH_PAGE);
    if (!page || page->offsets_end <= sizeof *page || page->offsets_end % 2 != 0 ||
        page->offsets_end > page->nodes_start || page->nodes_start > self->page_size)
        return false;
    size_t count = (page->offsets_end - sizeof *page) / sizeof(uint16_t), used = 0;
    for (size_t i = 0; i < count; i++) {
        node each;
        size_t size = read_node(self, page, i, &each);
        if (size == 0)
            return false;
        used += size;
        size_t child = each.header.size | (uint64_t)each.header.flags << 32;
        bool sound = leaf ? check_entry(self, &each)
                          : (i == 0 || reach(self, each.key, false)) && check_page(self, child, levels - 1);
        if (!sound)
            return false;
    }
    return page->nodes_start + used == self->page_size && (leaf || self->in_free_tree || count > 1);
}

static bool check_tree(checker *self, const tree *which, bool is_free_tree)
{
    self->in_free_tree = is_free_tree;
    self->reached = (sl_bytes){0};
    if (is_free_tree ? (which->flags & TREE_OPTIONS) != MDB_INTEGERKEY : which->flags != 0)
        return false;
    if (which->root == NO_PAGE)
        return which->depth == 0;
    return which->depth > 0 && which->depth < DEEPEST_TREE && check_page(self, which->root, which->depth);
}

static bool is_meta_page(const meta_page *meta)
{
    return meta->header.flags == META_PAGE && meta->magic == MAGIC && meta->version == DATA_VERSION;
}

/* Commits take turns at the first two pages. NULL unless both are sound, since falling back on the older one
 * would silently undo a commit. */
static const meta_page *newest_meta_page(sl_bytes file)
{
    const meta_page *even = (const meta_page *)file.data;
    size_t size = even->free.page_size;
    if (!is_meta_page(even) || size < SMALLEST_PAGE || size > LARGEST_PAGE || (size & (size - 1)) != 0 ||
        file.size < META_PAGES * size)
        return NULL;
    const meta_page *odd = (const meta_page *)(file.data + size);
    const meta_page *newer = odd->transaction > even->transaction ? odd : even;
    const meta_page *older = newer == odd ? even : odd;
    bool sound = is_meta_page(odd) && odd->free.page_size == size && even->transaction % 2 == 0 &&
                 newer->transaction - older->transaction == 1 &&
                 newer->last_page < file.size / size + UNWRITTEN_PAGES;
    return sound ? newer : NULL;
}

static sl_status refuse(const char *path, sl_error *err)
{
    return sl_fail(err, SL_IO, "%s is damaged, cut short or not a scanlab manifest", path);
}

static sl_status check_file(const sl_allocator *memory, sl_bytes file, const char *path, sl_error *err)
{
    const meta_page *meta = newest_meta_page(file);
    if (!meta)
        return refuse(path, err);
    checker self = {.file = file, .page_size = meta->free.page_size, .page_count = meta->last_page + 1};
    self.claimed = sl_alloc_zeroed(memory, self.page_count, 1);
    if (!self.claimed)
        return sl_out_of_memory(err);
    bool sound = check_tree(&self, &meta->main, false) && check_tree(&self, &meta->free, true);
    sl_free(memory, self.claimed);
    return sound ? SL_OK : refuse(path, err);
}

sl_status sl_lmdb_check(const sl_env *env, const char *path, sl_error *err)
{
    sl_file file;
    int64_t size;
    sl_status status = sl_file_open(&file, env, path, &size, err);
    if (status != SL_OK)
        return status;
    void *map = MAP_FAILED;
    if (size < SMALLEST_PAGE)
        status = refuse(path, err);
    else if ((map = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, file.fd, 0)) == MAP_FAILED)
        status = sl_fail_system(err, errno, "cannot read", path);
    else
        status = check_file(&env->memory, (sl_bytes){map, (size_t)size}, path, err);
    if (map != MAP_FAILED)
        munmap(map, (size_t)size);
    sl_file_close(&file);
    return status;
}
