/* Runs a regular expression by backtracking, on UTF-16 as Java does. The stack holds the choices that are
 * still open, and the old values of the registers that have been set since each. */
#define _GNU_SOURCE /* NOLINT: for memmem */
#include <unictype.h>
#include <unigbrk.h>
#include <unistr.h>

#include "src/engine/filter/regex_nodes.h"

enum {
    NO_MATCH = -1, /* in place of a position */
    ANYWHERE = -2,
    MOST_STEPS = 200 * 1000 * 1000,
    MOST_MEMORY = 256 * 1024 * 1024,
    LONGEST_GRAPHEME = 64,
};

/* Without a node, it sets register `extra` back to `at`. */
typedef struct choice {
    sl_re_node *node;
    int32_t at, extra;
} choice;

typedef struct sl_regex_workspace {
    sl_buffer decoded, state;
    SL_VECTOR(choice) stack;
    const sl_regex *regex;
    const uint16_t *text;
    int32_t size;
    int32_t *registers;
    uint8_t *memos; /* a bit for each loop and position: another round from there has failed */
    int64_t steps;
    sl_status status;
    sl_error *err;
} matcher;

static int32_t give_up(matcher *m, sl_status status, const char *reason)
{
    if (m->status == SL_OK)
        m->status = sl_fail(m->err, status, "%s", reason);
    return NO_MATCH;
}

static void push(matcher *m, sl_re_node *node, int32_t at, int32_t extra)
{
    if (m->stack.count >= MOST_MEMORY / sizeof(choice))
        give_up(m, SL_DO_NOT_RETRY, "the match needs more than 256 MB");
    else if (!sl_vector_push(m->state.memory, &m->stack, (choice){node, at, extra}))
        give_up(m, SL_NO_MEMORY, "out of memory");
}

static void set_register(matcher *m, int32_t index, int32_t value)
{
    push(m, NULL, m->registers[index], index);
    m->registers[index] = value;
}

static inline bool splits_pair(const matcher *m, int32_t at)
{
    return at > 0 && at < m->size && sl_is_low_surrogate(m->text[at]) &&
           sl_is_high_surrogate(m->text[at - 1]);
}

static int32_t character_at(const matcher *m, int32_t at)
{
    return splits_pair(m, at + 1) ? sl_join_surrogates(m->text[at], m->text[at + 1]) : m->text[at];
}

static int32_t previous(const matcher *m, int32_t at)
{
    return at - 1 - splits_pair(m, at - 1);
}

/* The position after one character of the node's set. */
static inline int32_t take_one(const matcher *m, sl_re_node *node, int32_t at)
{
    if (at >= m->size)
        return NO_MATCH;
    uint16_t unit = m->text[at];
    if (unit >= 0x80)
        return sl_re_set_has(node->set, character_at(m, at)) ? at + 1 + splits_pair(m, at + 1) : NO_MATCH;
    uint64_t bit = UINT64_C(1) << unit % 64;
    if (!(node->tested[unit / 64] & bit)) {
        node->tested[unit / 64] |= bit;
        node->passed[unit / 64] |= sl_re_set_has(node->set, unit) ? bit : 0;
    }
    return node->passed[unit / 64] & bit ? at + 1 : NO_MATCH;
}

/* A run that remembers keeps the last stretch of ends that it has offered. It is only entered again once they
 * have all failed, so .*a.*b takes linear time. */
static bool has_offered(const matcher *m, const sl_re_node *run, int32_t end)
{
    return run->memo && end >= m->registers[run->slot] && end <= m->registers[run->slot + 1] &&
           !splits_pair(m, end);
}

static int32_t match_run(matcher *m, sl_re_node *run, int32_t at)
{
    int32_t count = 0;
    for (; count < run->least && at != NO_MATCH; count++)
        at = take_one(m, run, at);
    m->steps += count;
    if (at == NO_MATCH || count == run->most || has_offered(m, run, at))
        return count == run->most ? at : NO_MATCH;
    if (run->is_lazy) {
        push(m, run, at, count);
        return at;
    }
    int32_t end = at, next = NO_MATCH;
    while (count++ < run->most && (next = take_one(m, run, end)) != NO_MATCH && !has_offered(m, run, next))
        end = next;
    m->steps += end - at;
    if (run->memo) {
        m->registers[run->slot] = at;
        m->registers[run->slot + 1] = next == NO_MATCH ? end : m->registers[run->slot + 1];
    }
    if (end > at && !run->is_possessive)
        push(m, run, end, at);
    return end;
}

/* A combining mark belongs to the word of the letter or digit that it follows. */
static bool is_in_word(matcher *m, int32_t character, int32_t at, int32_t flags)
{
    if (sl_re_is_word(character, flags) || !uc_is_general_category((ucs4_t)character, UC_NON_SPACING_MARK))
        return sl_re_is_word(character, flags);
    for (; at > 0 && uc_is_general_category((ucs4_t)character_at(m, at), UC_NON_SPACING_MARK); at--)
        m->steps++;
    return m->text[at] != '_' && sl_re_is_word(character_at(m, at), 0);
}

static bool anchor_holds(matcher *m, const sl_re_node *anchor, int32_t at)
{
    const uint16_t *text = m->text;
    int32_t flags = anchor->flags, left = m->size - at;
    bool knows_crlf = !(flags & SL_JAVA_UNIX_LINES);
    bool in_crlf = knows_crlf && at > 0 && left > 0 && text[at - 1] == '\r' && text[at] == '\n';
    bool ends_line = left == 0 || (sl_re_ends_line(text[at], flags) && !in_crlf);
    switch (anchor->number) {
    case 'A':
        return at == 0;
    case 'z':
        return left == 0;
    case '^': /* for Joni, even an empty text has a line */
        return at == 0 ? left > 0 || m->regex->is_joni
                       : left > 0 && sl_re_ends_line(text[at - 1], flags) && !in_crlf;
    case '$':
        return ends_line;
    case 'Z':
        return ends_line &&
               (left < 2 || (left == 2 && knows_crlf && text[at] == '\r' && text[at + 1] == '\n'));
    default:
        return ((at > 0 && !splits_pair(m, at) &&
                 is_in_word(m, character_at(m, previous(m, at)), at - 1, flags)) !=
                (left > 0 && is_in_word(m, character_at(m, at), at, flags))) == (anchor->number == 'b');
    }
}

static int32_t match_line_break(matcher *m, sl_re_node *node, int32_t at)
{
    if (at == m->size || !(sl_re_ends_line(m->text[at], 0) || sl_re_is_one_of(m->text[at], "\v\f")))
        return NO_MATCH;
    if (m->text[at] != '\r' || at + 1 == m->size || m->text[at + 1] != '\n')
        return at + 1;
    push(m, node, at + 1, 0);
    return at + 2;
}

static int32_t match_grapheme(matcher *m, int32_t at)
{
    char starts[LONGEST_GRAPHEME + 2];
    int32_t size = m->size - at < (int32_t)sizeof starts ? m->size - at : (int32_t)sizeof starts, end = 1;
    if (size == 0 || splits_pair(m, at))
        return size == 0 ? NO_MATCH : at + 1;
    u16_grapheme_breaks(m->text + at, (size_t)size, starts);
    while (end < size && !starts[end])
        end++;
    m->steps += size;
    return end <= LONGEST_GRAPHEME ? at + end : give_up(m, SL_UNSUPPORTED, "a grapheme is too long for \\X");
}

static int32_t match_reference(matcher *m, const sl_re_node *node, int32_t at)
{
    const int32_t *group = m->registers + 2 * (size_t)node->number;
    if (group[0] < 0 || group[1] - group[0] > m->size - at)
        return NO_MATCH;
    for (int32_t from = group[0]; from < group[1]; from++, at++, m->steps++) {
        if ((node->flags & SL_JAVA_CASE_INSENSITIVE) && splits_pair(m, from + 1)) /* Java reads too far */
            return give_up(m, SL_UNSUPPORTED, "a back reference cannot ignore case above U+FFFF");
        if (sl_re_fold(m->text[from], node->flags) != sl_re_fold(m->text[at], node->flags))
            return NO_MATCH;
    }
    return at;
}

static int32_t match(matcher *m, sl_re_node *node, int32_t at, int32_t end);

static int32_t count_back(matcher *m, const sl_re_node *behind, int32_t at, int32_t count)
{
    if (!behind->counts_pairs)
        return (int32_t)((uint32_t)at - (uint32_t)count);
    for (; count > 0 && at > 0; count--, m->steps++)
        at = previous(m, at);
    return at;
}

static bool matches_behind(matcher *m, const sl_re_node *behind, int32_t at)
{
    int32_t farthest = count_back(m, behind, at, behind->most);
    for (int32_t from = count_back(m, behind, at, behind->least);
         from >= farthest && from >= 0 && m->status == SL_OK;
         from = behind->counts_pairs ? previous(m, from) : from - 1)
        if (match(m, behind->body, from, at) != NO_MATCH)
            return true;
    return false;
}

static size_t memo_index(const matcher *m, const sl_re_node *loop, int32_t at)
{
    return (size_t)(loop->memo - 1) * ((size_t)m->size + 1) + (size_t)at;
}

/* A loop's two registers hold the rounds that it has begun, and where the last one did. */
static sl_re_node *begin_round(matcher *m, sl_re_node *loop, int32_t at)
{
    set_register(m, loop->slot, m->registers[loop->slot] + 1);
    set_register(m, loop->slot + 1, at);
    return loop->body;
}

static sl_re_node *repeat_or_leave(matcher *m, sl_re_node *loop, int32_t at)
{
    int32_t rounds = m->registers[loop->slot];
    if (rounds < loop->least)
        return begin_round(m, loop, at);
    if (rounds >= loop->most ||
        (loop->memo && m->memos[memo_index(m, loop, at) / 8] >> memo_index(m, loop, at) % 8 & 1))
        return loop->next;
    push(m, loop, at, 0);
    return loop->is_lazy ? loop->next : begin_round(m, loop, at);
}

/* A round that matched nothing ends a loop. A rigid one does not count it, unless it needs it. */
static sl_re_node *end_round(matcher *m, sl_re_node *loop, int32_t *at)
{
    if (*at > m->registers[loop->slot + 1] || (loop->is_rigid && m->registers[loop->slot] <= loop->least))
        return repeat_or_leave(m, loop, *at);
    if (loop->is_rigid)
        *at = NO_MATCH;
    return loop->next;
}

/* Matches one node, and returns that which comes next. */
static inline sl_re_node *advance(matcher *m, sl_re_node *node, int32_t *at)
{
    switch (node->kind) {
    case SL_RE_RUN:
        *at = node->is_repeated ? match_run(m, node, *at) : take_one(m, node, *at);
        break;
    case SL_RE_ANCHOR:
        *at = anchor_holds(m, node, *at) ? *at : NO_MATCH;
        break;
    case SL_RE_LINE_BREAK:
        *at = match_line_break(m, node, *at);
        break;
    case SL_RE_GRAPHEME:
        *at = match_grapheme(m, *at);
        break;
    case SL_RE_REFERENCE:
        *at = match_reference(m, node, *at);
        break;
    case SL_RE_ATOMIC:
        *at = match(m, node->body, *at, ANYWHERE);
        break;
    case SL_RE_AHEAD:
        *at = (match(m, node->body, *at, ANYWHERE) != NO_MATCH) != node->negated ? *at : NO_MATCH;
        break;
    case SL_RE_BEHIND:
        *at = matches_behind(m, node, *at) != node->negated ? *at : NO_MATCH;
        break;
    case SL_RE_GROUP:
        if (node->number > 0)
            set_register(m, node->slot, *at);
        return node->body;
    case SL_RE_GROUP_END:
        set_register(m, 2 * node->other->number, m->registers[node->other->slot]);
        set_register(m, 2 * node->other->number + 1, *at);
        return node->other->next;
    case SL_RE_CHOICE:
        if (node->other)
            push(m, node->other, *at, 0);
        return node->body;
    case SL_RE_LOOP:
        set_register(m, node->slot, 0);
        return repeat_or_leave(m, node, *at);
    case SL_RE_LOOP_END:
        return end_round(m, node->other, at);
    }
    return node->next;
}

/* Takes the top entry off the stack. If it was a choice, returns the node to go on with, from *at. */
static sl_re_node *backtrack(matcher *m, int32_t *at)
{
    choice top = m->stack.items[--m->stack.count];
    sl_re_node *node = top.node;
    *at = node ? top.at : NO_MATCH;
    if (!node) {
        m->registers[top.extra] = top.at;
        return NULL;
    }
    if (node->kind == SL_RE_RUN && node->is_lazy) { /* `extra` counts its characters */
        if ((*at = take_one(m, node, top.at)) != NO_MATCH && top.extra + 1 < node->most)
            push(m, node, *at, top.extra + 1);
    } else if (node->kind == SL_RE_RUN) { /* `extra` is its earliest end */
        *at = previous(m, top.at) > top.extra ? previous(m, top.at) : top.extra;
        if (*at > top.extra)
            push(m, node, *at, top.extra);
    } else if (node->kind == SL_RE_LOOP && node->is_lazy) {
        return begin_round(m, node, top.at);
    } else if (node->kind == SL_RE_LOOP && node->memo) {
        m->memos[memo_index(m, node, top.at) / 8] |= 1U << memo_index(m, node, top.at) % 8;
    }
    return node->kind == SL_RE_CHOICE ? node : node->next;
}

/* Where the first match from `at` ends, which must be `end` unless that is ANYWHERE. As in Java, what a
 * successful look-around or atomic group has captured is never undone. */
static int32_t match(matcher *m, sl_re_node *node, int32_t at, int32_t end)
{
    size_t bottom = m->stack.count;
    while (m->status == SL_OK) {
        if (++m->steps > MOST_STEPS)
            return give_up(m, SL_DO_NOT_RETRY, "the match takes more than 200 million steps");
        if (at != NO_MATCH && node) {
            node = advance(m, node, &at);
        } else if (at != NO_MATCH && (end == ANYWHERE || at == end)) {
            m->stack.count = bottom;
            return at;
        } else if (m->stack.count > bottom) {
            node = backtrack(m, &at);
        } else {
            break;
        }
    }
    return NO_MATCH;
}

static sl_status prepare(matcher *m, const sl_regex *regex, const sl_charset *charset, sl_bytes subject,
                         sl_error *err)
{
    sl_status status = sl_java_decode(charset, subject, &m->decoded, err);
    if (status != SL_OK)
        return status;
    m->text = (const uint16_t *)m->decoded.data;
    m->size = (int32_t)(m->decoded.size / sizeof *m->text);
    if (regex->is_joni && !sl_is_ascii(subject) &&
        (regex->joni_needs_ascii || u8_check(subject.data, subject.size)))
        return sl_fail(
            err, SL_UNSUPPORTED,
            "use the JAVA engine: JONI is not supported for this pattern on text that is not ASCII");
    size_t registers_size = (size_t)regex->register_count * sizeof *m->registers;
    size_t memos_size = (size_t)regex->memo_count * ((size_t)m->size + 1) / 8 + 1;
    if (memos_size > MOST_MEMORY)
        return sl_fail(err, SL_DO_NOT_RETRY, "the match needs more than 256 MB");
    sl_buffer_clear(&m->state);
    uint8_t *state = sl_buffer_extend(&m->state, registers_size + memos_size);
    if (!state)
        return sl_out_of_memory(err);
    m->registers = memset(state, 0xFF, registers_size);
    m->memos = memset(state + registers_size, 0, memos_size);
    m->regex = regex;
    m->stack.count = 0;
    m->steps = -20 * (int64_t)m->size; /* so that no value is too long for a plain pattern */
    m->err = err;
    return SL_OK;
}

sl_status sl_regex_find(const sl_regex *regex, const sl_charset *charset, sl_bytes subject, bool *found,
                        sl_error *err)
{
    matcher *m = regex->workspace;
    sl_re_node *first = regex->first;
    *found = false;
    if (!charset && regex->needle[0] &&
        (subject.size == 0 || !memmem(subject.data, subject.size, regex->needle, strlen(regex->needle))))
        return SL_OK;
    m->status = prepare(m, regex, charset, subject, err);
    bool needs_character = first && first->kind == SL_RE_RUN && first->least > 0;
    int32_t last_start = first && first->kind == SL_RE_ANCHOR && first->number == 'A' ? 0 : m->size;
    for (int32_t at = 0; at <= last_start && !*found && m->status == SL_OK; at++)
        if (!(needs_character && take_one(m, first, at) == NO_MATCH) &&
            !(regex->starts_outside_pairs && splits_pair(m, at)))
            *found = match(m, first, at, ANYWHERE) != NO_MATCH;
    if (m->status != SL_OK)
        sl_error_prefix(err, "pattern '%s'", sl_show(regex->pattern).text);
    return m->status;
}

static void free_workspace(void *workspace)
{
    matcher *m = workspace;
    sl_vector_free(m->state.memory, &m->stack);
    sl_buffer_free(&m->state);
    sl_buffer_free(&m->decoded);
}

sl_status sl_regex_compile(sl_filter_builder *builder, sl_bytes pattern, int32_t flags,
                           sl_regex_dialect dialect, const sl_regex **out, sl_error *err)
{
    if (!builder->regex_workspace) {
        matcher *m = sl_filter_builder_alloc(builder, 1, sizeof *m);
        if (!m || sl_filter_builder_adopt(builder, free_workspace, m, err) != SL_OK)
            return sl_out_of_memory(err);
        m->decoded.memory = m->state.memory = builder->arena.memory;
        builder->regex_workspace = m;
    }
    sl_regex *regex = sl_filter_builder_alloc(builder, 1, sizeof *regex);
    if (!regex)
        return sl_out_of_memory(err);
    *regex = (sl_regex){.pattern = pattern, .workspace = builder->regex_workspace};
    *out = regex;
    sl_status status = sl_re_parse(regex, flags, dialect, builder, err);
    if (status != SL_OK)
        sl_error_prefix(err, "pattern '%s'", sl_show(pattern).text);
    return status;
}
