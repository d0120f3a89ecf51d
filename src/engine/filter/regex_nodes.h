/* A compiled regular expression, and the reader that its parser's two files share. */
#ifndef SRC_ENGINE_FILTER_REGEX_NODES_H
#define SRC_ENGINE_FILTER_REGEX_NODES_H

#include "src/engine/filter/regex.h"
#include "store/base/vector.h"

enum {
    SL_RE_END = -1,         /* of the pattern */
    SL_RE_QUOTED = 1 << 24, /* added to a character between \Q and \E */
    SL_RE_UNBOUNDED = INT32_MAX,
};

/* A set of characters: one member of a class, or a whole class. Exactly one of the pointers is set, or none
 * for the range from `low` to `high`. */
typedef struct sl_re_set {
    const struct sl_re_property *property;
    const void *script;
    struct sl_re_set *members, *next;
    int32_t low, high;
    int32_t flags;              /* Java's, for how case is ignored */
    bool is_literal, in_string; /* one character; and next to another, where Java ignores case differently */
    bool negated, intersects;   /* a member joins those before it with && or else adds to them */
    bool is_dot, is_block;
} sl_re_set;

typedef enum sl_re_kind {
    SL_RE_RUN,        /* from `least` to `most` characters of `set`, which is often just one */
    SL_RE_ANCHOR,     /* `number` is the escape's letter, or ^ or $ for those of any line */
    SL_RE_LINE_BREAK, /* \R */
    SL_RE_GRAPHEME,   /* \X */
    SL_RE_REFERENCE,  /* to the group `number` */
    SL_RE_GROUP,      /* captures `body` as `number`, unless that is 0 */
    SL_RE_CHOICE,     /* `body`, or else the choice `other` */
    SL_RE_LOOP,       /* `body`, from `least` to `most` times */
    SL_RE_ATOMIC,     /* the first way in which `body` matches */
    SL_RE_AHEAD,
    SL_RE_BEHIND, /* `body` starts from `least` to `most` characters back */
    SL_RE_GROUP_END,
    SL_RE_LOOP_END, /* these two follow the body of `other` */
} sl_re_kind;

typedef struct sl_re_node {
    sl_re_kind kind;
    int32_t flags, number, least, most;
    int32_t slot; /* the first of its registers */
    int32_t memo; /* from 1, if it remembers where the rest of the pattern has failed */
    bool is_lazy, is_possessive, is_repeated, negated;
    bool is_rigid;     /* a loop whose body Java matches in only one way */
    bool counts_pairs; /* a look-behind for which a surrogate pair is one character, and not two */
    struct sl_re_node *next, *body, *other;
    sl_re_set *set;
    uint64_t tested[2], passed[2]; /* the ASCII characters that have been looked up in `set` */
} sl_re_node;

struct sl_regex {
    sl_bytes pattern;
    sl_re_node *first;
    char needle[16]; /* ASCII text that every match holds, to rule out most values quickly */
    int32_t register_count, memo_count;
    bool starts_outside_pairs; /* if not, Java also tries a match from the middle of a surrogate pair */
    bool is_joni, joni_needs_ascii;
    struct sl_regex_workspace *workspace;
};

/* After a failure it is at the end of the pattern and allocates only its spares, so callers check once. */
typedef struct sl_re_reader {
    sl_regex *regex;
    sl_filter_builder *builder;
    const int32_t *characters;
    size_t count, at, last_pair; /* the position after the last character above U+FFFF */
    int32_t flags, nesting, group_count;
    bool has_references;
    SL_VECTOR(struct sl_re_name) names;
    sl_status status;
    sl_error *err;
    sl_re_node spare_node;
    sl_re_set spare_set;
} sl_re_reader;

/* Fills in `regex`, which has its pattern. */
sl_status sl_re_parse(sl_regex *regex, int32_t flags, sl_regex_dialect dialect, sl_filter_builder *builder,
                      sl_error *err);

void sl_re_fail(sl_re_reader *reader, sl_status status, const char *reason);

/* Refuses what has just been read, if the pattern is for Joni. */
void sl_re_not_in_joni(sl_re_reader *reader);

/* Zeroed memory, or `spare` after a failure. */
void *sl_re_alloc(sl_re_reader *reader, void *spare, size_t size);

/* Counts one more group or class around what is read next. */
void sl_re_nest(sl_re_reader *reader);

int32_t sl_re_ahead(const sl_re_reader *reader, size_t distance);

/* Under (?x) these three first pass over white space and comments. */
int32_t sl_re_peek(sl_re_reader *reader);
int32_t sl_re_next(sl_re_reader *reader);
bool sl_re_take(sl_re_reader *reader, int32_t wanted);

/* From `fewest` to `most` digits, which give at most `largest`. */
int32_t sl_re_read_number(sl_re_reader *reader, int base, size_t fewest, size_t most, int32_t largest);

/* A literal, a dot, an escape that stands for one character, or a class in brackets. */
sl_re_set *sl_re_read_set(sl_re_reader *reader);

bool sl_re_set_has(const sl_re_set *set, int32_t character);

/* Whether Java supposes that it can hold a character above U+FFFF. */
bool sl_re_set_is_wide(const sl_re_set *set, bool in_class);

/* Whether \b takes it for part of a word. */
bool sl_re_is_word(int32_t character, int32_t flags);

/* The same for two characters that differ only in case, if the flags ignore that. */
int32_t sl_re_fold(int32_t character, int32_t flags);

static inline bool sl_re_is_one_of(int32_t character, const char *set)
{
    return character > 0 && character <= 0xFF && strchr(set, character);
}

static inline bool sl_re_is_digit(int32_t character)
{
    return character >= '0' && character <= '9';
}

static inline bool sl_re_is_letter(int32_t character)
{
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static inline bool sl_re_ends_line(int32_t character, int32_t flags)
{
    return character == '\n' || (!(flags & SL_JAVA_UNIX_LINES) &&
                                 (character == '\r' || character == 0x85 || (character | 1) == 0x2029));
}

#endif
