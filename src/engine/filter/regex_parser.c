/* The structure of a Java pattern: sequences, choices, groups and repetitions. */
#include "src/engine/filter/regex_nodes.h"

enum {
    LONGEST_PATTERN = 1 << 20,
    MOST_NAMES = 1000,
    MOST_COMPILED = 256 * 1024 * 1024, /* in one filter */
};

typedef struct sl_re_name {
    size_t at, size; /* in the pattern */
    int32_t group;
} group_name;

/* Joni has a meaning for much that Java rejects. */
void sl_re_fail(sl_re_reader *reader, sl_status status, const char *reason)
{
    if (reader->status == SL_OK)
        reader->status = sl_fail(reader->err, reader->regex->is_joni ? SL_UNSUPPORTED : status,
                                 "%s near character %zu", reason, reader->at);
}

void sl_re_not_in_joni(sl_re_reader *reader)
{
    if (reader->regex->is_joni)
        sl_re_fail(reader, SL_UNSUPPORTED, "use the JAVA engine: JONI is not supported for the syntax");
}

void *sl_re_alloc(sl_re_reader *reader, void *spare, size_t size)
{
    if ((reader->builder->regex_size += size) > MOST_COMPILED)
        sl_re_fail(reader, SL_UNSUPPORTED, "a filter's regular expressions compile to more than 256 MB");
    void *memory = reader->status == SL_OK ? sl_filter_builder_alloc(reader->builder, 1, size) : NULL;
    if (!memory && reader->status == SL_OK)
        reader->status = sl_out_of_memory(reader->err);
    return memory ? memory : spare;
}

void sl_re_nest(sl_re_reader *reader)
{
    if (++reader->nesting > SL_FILTER_MAX_NESTING)
        sl_re_fail(reader, SL_UNSUPPORTED, "groups or classes nested more than 100 deep");
}

int32_t sl_re_ahead(const sl_re_reader *reader, size_t distance)
{
    size_t at = reader->at + distance;
    return reader->status == SL_OK && at < reader->count ? reader->characters[at] : SL_RE_END;
}

int32_t sl_re_peek(sl_re_reader *reader)
{
    for (bool in_comment = false;; reader->at++) {
        int32_t next = sl_re_ahead(reader, 0);
        in_comment =
            next == '#' || (in_comment && next > 0 && !sl_re_ends_line(next & ~SL_RE_QUOTED, reader->flags));
        if (!(reader->flags & SL_JAVA_COMMENTS) || !(in_comment || sl_re_is_one_of(next, " \t\n\v\f\r")))
            return next;
        if (next >= SL_RE_QUOTED)
            sl_re_fail(reader, SL_UNSUPPORTED, "\\Q in a comment is not supported");
    }
}

int32_t sl_re_next(sl_re_reader *reader)
{
    int32_t next = sl_re_peek(reader);
    reader->at += next != SL_RE_END;
    return next;
}

bool sl_re_take(sl_re_reader *reader, int32_t wanted)
{
    bool is_there = sl_re_peek(reader) == wanted;
    reader->at += is_there;
    return is_there;
}

static int digit_value(int32_t character)
{
    if (sl_re_is_digit(character))
        return character - '0';
    return sl_re_is_letter(character) ? (character | ('a' - 'A')) - 'a' + 10 : INT8_MAX;
}

int32_t sl_re_read_number(sl_re_reader *reader, int base, size_t fewest, size_t most, int32_t largest)
{
    int64_t value = 0;
    size_t count = 0;
    for (; count < most && value <= largest && digit_value(sl_re_peek(reader)) < base; count++)
        value = value * base + digit_value(sl_re_next(reader));
    if (count < fewest || value > largest)
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "bad number");
    return value > largest ? 0 : (int32_t)value;
}

static sl_re_node *new_node(sl_re_reader *reader, sl_re_kind kind, int32_t number, sl_re_node *body)
{
    sl_re_node *node = sl_re_alloc(reader, &reader->spare_node, sizeof *node);
    *node = (sl_re_node){.kind = kind, .flags = reader->flags, .number = number, .body = body};
    return node;
}

/* How many characters nodes can match, as Java reckons it. It adds in 32 bits, and notices only some of the
 * overflows, which is why (?<=a*) works, (?<=a*b*) never matches, and (?<=ab*?) is an error. */
typedef struct extent {
    uint32_t least, most;
    uint32_t most_before; /* the last choice, which Java leaves out when it looks for an overflow */
    bool is_unknown, can_vary;
} extent;

static void measure(const sl_re_node *node, extent *sum);

static extent extent_of(const sl_re_node *nodes)
{
    extent whole = {0};
    measure(nodes, &whole);
    whole.most += whole.most_before;
    return whole;
}

static bool is_optional(const sl_re_node *node)
{
    return node->least == 0 && node->most == 1;
}

static void measure_choice(const sl_re_node *choice, extent *sum)
{
    int32_t least = is_optional(choice) ? 0 : INT32_MAX, most = is_optional(choice) ? 0 : -1;
    for (; choice; choice = choice->other) {
        extent one = extent_of(choice->body);
        least = (int32_t)one.least < least ? (int32_t)one.least : least;
        most = (int32_t)one.most > most ? (int32_t)one.most : most;
        sum->is_unknown |= one.is_unknown;
    }
    sum->least += (uint32_t)least;
    sum->most_before += sum->most + (uint32_t)most;
    sum->most = 0;
    sum->can_vary = true;
}

static void measure_atomic(const sl_re_node *node, extent *sum)
{
    extent before = *sum;
    sum->most_before = 0;
    measure(node->body, sum);
    sum->most += sum->most_before;
    sum->most_before = before.most_before;
    sum->least = is_optional(node) ? before.least : sum->least;
    sum->can_vary |= is_optional(node);
}

static void measure_repetition(const sl_re_node *node, extent *sum)
{
    extent one = node->kind == SL_RE_RUN ? (extent){.least = 1, .most = 1} : extent_of(node->body);
    bool is_greedy = node->most == SL_RE_UNBOUNDED && !node->is_lazy && !node->is_possessive;
    bool is_checked = node->kind == SL_RE_LOOP || (node->is_repeated && !is_optional(node) && !is_greedy);
    uint32_t most = sum->most + one.most * (uint32_t)node->most;
    sum->is_unknown |= one.is_unknown || (is_checked && (int32_t)most < (int32_t)sum->most) ||
                       (node->kind == SL_RE_LOOP && !node->is_rigid);
    sum->can_vary |= one.can_vary || node->least != node->most;
    sum->least += one.least * (uint32_t)node->least;
    sum->most = most;
}

static void measure(const sl_re_node *node, extent *sum)
{
    for (; node; node = node->next) {
        bool is_optional_loop = node->kind == SL_RE_LOOP && is_optional(node);
        if (node->kind == SL_RE_CHOICE || (is_optional_loop && !node->is_rigid))
            measure_choice(node, sum);
        else if (node->kind == SL_RE_ATOMIC || is_optional_loop)
            measure_atomic(node, sum);
        else if (node->kind == SL_RE_RUN || node->kind == SL_RE_LOOP)
            measure_repetition(node, sum);
        else if (node->kind == SL_RE_GROUP)
            measure(node->body, sum);
        sum->least += node->kind == SL_RE_LINE_BREAK || node->kind == SL_RE_GRAPHEME;
        sum->most += node->kind == SL_RE_LINE_BREAK ? 2 : 0;
        sum->can_vary |= node->kind == SL_RE_GRAPHEME;
        sum->is_unknown |= node->kind == SL_RE_REFERENCE;
    }
}

/* Reads a name and the > after it. Its group is 0 if the name is new. */
static group_name read_name(sl_re_reader *reader)
{
    sl_re_not_in_joni(reader);
    bool starts_well = sl_re_is_letter(sl_re_peek(reader));
    group_name name = {.at = reader->at};
    for (; sl_re_is_letter(sl_re_ahead(reader, 0)) || sl_re_is_digit(sl_re_ahead(reader, 0)); reader->at++)
        name.size++;
    if (!starts_well || !sl_re_take(reader, '>'))
        sl_re_fail(reader, reader->at > name.at + name.size ? SL_UNSUPPORTED : SL_PATTERN_SYNTAX,
                   "bad group name");
    for (size_t i = 0; i < reader->names.count; i++) {
        const group_name *known = &reader->names.items[i];
        if (known->size == name.size && memcmp(reader->characters + known->at, reader->characters + name.at,
                                               name.size * sizeof(int32_t)) == 0)
            name.group = known->group;
    }
    return name;
}

static void name_next_group(sl_re_reader *reader)
{
    group_name name = read_name(reader);
    if (name.group != 0)
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "two groups have this name");
    if (reader->names.count == MOST_NAMES)
        sl_re_fail(reader, SL_UNSUPPORTED, "more than 1000 named groups");
    name.group = reader->group_count + 1;
    if (reader->status == SL_OK && !sl_vector_push(reader->builder->arena.memory, &reader->names, name))
        reader->status = sl_out_of_memory(reader->err);
}

/* Further digits belong to a group's number only while there have been that many groups. */
static sl_re_node *read_reference(sl_re_reader *reader, int32_t first)
{
    int32_t group = first - '0';
    if (first == 'k' && (!sl_re_take(reader, '<') || (group = read_name(reader).group) == 0))
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "\\k without the <name> of an earlier group");
    while (first != 'k' && sl_re_is_digit(sl_re_peek(reader)) &&
           group * 10 + sl_re_peek(reader) - '0' <= reader->group_count)
        group = group * 10 + sl_re_next(reader) - '0';
    reader->has_references = true;
    if (group > reader->group_count || reader->nesting > 0)
        sl_re_not_in_joni(reader);
    return new_node(reader, SL_RE_REFERENCE, group, NULL);
}

/* An escape that does not stand for one character. */
static sl_re_node *read_escape(sl_re_reader *reader, int32_t letter)
{
    reader->at += 2;
    if (letter == 'k' || sl_re_is_digit(letter))
        return read_reference(reader, letter);
    if (letter == 'b' && sl_re_peek(reader) == '{' && sl_re_ahead(reader, 1) == 'g')
        sl_re_fail(reader, SL_UNSUPPORTED, "\\b{g} is not supported");
    reader->regex->joni_needs_ascii |= letter == 'b' || letter == 'B';
    if (sl_re_is_one_of(letter, "GRX"))
        sl_re_not_in_joni(reader);
    if (letter != 'R' && letter != 'X')
        return new_node(reader, SL_RE_ANCHOR, letter == 'G' ? 'A' : letter, NULL);
    return new_node(reader, letter == 'R' ? SL_RE_LINE_BREAK : SL_RE_GRAPHEME, 0, NULL);
}

static void read_flags(sl_re_reader *reader, bool turns_on)
{
    static const char letters[] = "dixm?sucU"; /* in the order of their bits */
    while (sl_re_is_one_of(sl_re_peek(reader), "dixmsucU")) {
        int32_t letter = sl_re_next(reader), bits = 1 << (strchr(letters, letter) - letters);
        bits |= letter == 'U' ? SL_JAVA_UNICODE_CASE : 0;
        reader->flags = turns_on ? reader->flags | bits : reader->flags & ~bits;
        if (!sl_re_is_one_of(letter, "ism"))
            sl_re_not_in_joni(reader);
    }
    if (reader->flags & SL_JAVA_CANON_EQ)
        sl_re_fail(reader, SL_UNSUPPORTED, "CANON_EQ is not supported");
}

/* What follows "(". NULL if it only set flags, which then last to the end of the enclosing group. */
static sl_re_node *open_group(sl_re_reader *reader)
{
    if (!sl_re_take(reader, '?'))
        return new_node(reader, SL_RE_GROUP, ++reader->group_count, NULL);
    int32_t sign = sl_re_ahead(reader, 0);
    if (!sl_re_is_one_of(sign, "<=!>")) {
        read_flags(reader, true);
        if (sl_re_take(reader, '-'))
            read_flags(reader, false);
        if (sl_re_take(reader, ')'))
            return NULL;
        if (!sl_re_take(reader, ':'))
            sl_re_fail(reader, SL_PATTERN_SYNTAX, "unknown kind of group");
        return new_node(reader, SL_RE_GROUP, 0, NULL);
    }
    reader->at++;
    if (sign == '<' && !sl_re_is_one_of(sl_re_peek(reader), "=!")) {
        name_next_group(reader);
        return new_node(reader, SL_RE_GROUP, ++reader->group_count, NULL);
    }
    sl_re_node *node = new_node(reader, sign == '>' ? SL_RE_ATOMIC : SL_RE_AHEAD, 0, NULL);
    if (sign == '<') {
        node->kind = SL_RE_BEHIND;
        sign = sl_re_next(reader);
        node->counts_pairs = reader->last_pair > reader->at;
    }
    node->negated = sign == '!';
    return node;
}

static void bound_look_behind(sl_re_reader *reader, sl_re_node *node)
{
    extent body = extent_of(node->body);
    node->least = (int32_t)body.least;
    node->most = (int32_t)body.most;
    for (const sl_re_node *part = node->body; part; part = part->next)
        if (part->kind != SL_RE_RUN || part->is_repeated)
            sl_re_not_in_joni(reader);
    if (body.is_unknown)
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "a look-behind has no obvious maximum length");
    if (node->least < 0 || (node->most < 0 && node->counts_pairs))
        sl_re_fail(reader, SL_UNSUPPORTED, "this look-behind needs a maximum length");
}

static sl_re_node *read_choices(sl_re_reader *reader);

static sl_re_node *read_group(sl_re_reader *reader)
{
    int32_t outer_flags = reader->flags;
    size_t start = reader->at;
    sl_re_node *group = open_group(reader);
    if (!group && start > 1) /* Joni would take the rest of the group, with its choices, for one item */
        sl_re_not_in_joni(reader);
    if (!group)
        return NULL;
    sl_re_nest(reader);
    group->body = read_choices(reader);
    if (group->kind == SL_RE_BEHIND && reader->status == SL_OK)
        bound_look_behind(reader, group);
    if (!sl_re_take(reader, ')'))
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "unclosed group");
    reader->nesting--;
    reader->flags = outer_flags;
    return group;
}

/* One item that a quantifier can follow; NULL if there was none. */
static sl_re_node *read_item(sl_re_reader *reader)
{
    int32_t next = sl_re_peek(reader);
    bool of_any_line = reader->flags & SL_JAVA_MULTILINE;
    if (sl_re_take(reader, '('))
        return read_group(reader);
    if (sl_re_take(reader, '^'))
        return new_node(reader, SL_RE_ANCHOR, of_any_line ? '^' : 'A', NULL);
    if (sl_re_take(reader, '$'))
        return new_node(reader, SL_RE_ANCHOR, of_any_line ? '$' : 'Z', NULL);
    if (next == '\\' && sl_re_is_one_of(sl_re_ahead(reader, 1), "AGzZbBRXk123456789"))
        return read_escape(reader, sl_re_ahead(reader, 1));
    if (next == '{') /* Java lets a count repeat nothing */
        return new_node(reader, SL_RE_ATOMIC, 0, NULL);
    if (sl_re_is_one_of(next, "*+?"))
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "nothing to repeat");
    sl_re_node *node = new_node(reader, SL_RE_RUN, 0, NULL);
    node->least = node->most = 1;
    node->set = sl_re_read_set(reader);
    return node;
}

static void read_counts(sl_re_reader *reader, sl_re_node *node)
{
    int32_t sign = sl_re_next(reader);
    node->least = sign == '+';
    node->most = sign == '?' ? 1 : SL_RE_UNBOUNDED;
    if (sign == '{') {
        bool starts_well = sl_re_is_digit(sl_re_ahead(reader, 0));
        node->least = sl_re_read_number(reader, 10, 1, SIZE_MAX, INT32_MAX);
        if (!sl_re_take(reader, ','))
            node->most = node->least;
        else if (sl_re_peek(reader) != '}')
            node->most = sl_re_read_number(reader, 10, 1, SIZE_MAX, INT32_MAX);
        if (!starts_well || node->most < node->least || !sl_re_take(reader, '}'))
            sl_re_fail(reader, SL_PATTERN_SYNTAX, "bad repetition");
    }
    node->is_repeated = true;
    node->is_lazy = sl_re_take(reader, '?');
    node->is_possessive = !node->is_lazy && sl_re_take(reader, '+');
}

static sl_re_node *read_quantifier(sl_re_reader *reader, sl_re_node *item)
{
    if (!sl_re_is_one_of(sl_re_peek(reader), "*+?{"))
        return item;
    sl_re_node *loop = item->kind == SL_RE_RUN ? item : new_node(reader, SL_RE_LOOP, 0, item);
    read_counts(reader, loop);
    if (loop->most == 0 || (item->kind == SL_RE_ATOMIC && !item->body))
        sl_re_not_in_joni(reader);
    if (loop == item || reader->status != SL_OK)
        return item;
    if (reader->regex->is_joni && loop->most > 1 &&
        extent_of(item).least == 0) /* it has other rules for an empty round */
        sl_re_not_in_joni(reader);
    /* Java comes back into a round only for a group that can match in several ways, or is just optional. */
    bool is_group = item->kind == SL_RE_GROUP && !loop->is_possessive;
    loop->is_rigid = !is_group || !(is_optional(loop) || extent_of(item).can_vary);
    sl_re_node *holder = is_group ? item : loop;
    if (loop->is_rigid)
        holder->body = new_node(reader, SL_RE_ATOMIC, 0, holder->body);
    return loop->is_possessive ? new_node(reader, SL_RE_ATOMIC, 0, loop) : loop;
}

static bool is_literal(const sl_re_node *node)
{
    return node && node->kind == SL_RE_RUN && !node->is_repeated && node->set->is_literal;
}

static sl_re_node *read_sequence(sl_re_reader *reader)
{
    sl_re_node *first = NULL, **end = &first, *previous = NULL;
    while (sl_re_peek(reader) != SL_RE_END && !sl_re_is_one_of(sl_re_peek(reader), "|)")) {
        sl_re_node *item = read_item(reader);
        if (item) {
            *end = item = read_quantifier(reader, item);
            end = &item->next;
        }
        if (reader->flags & SL_JAVA_LITERAL)
            previous = item;
        if (is_literal(previous) && is_literal(item))
            previous->set->in_string = item->set->in_string = true;
        previous = item;
    }
    return first;
}

static sl_re_node *read_choices(sl_re_reader *reader)
{
    sl_re_node *sequence = read_sequence(reader);
    if (sl_re_peek(reader) != '|')
        return sequence;
    sl_re_node *first = new_node(reader, SL_RE_CHOICE, 0, sequence);
    for (sl_re_node *last = first; sl_re_take(reader, '|'); last = last->other)
        last->other = new_node(reader, SL_RE_CHOICE, 0, read_sequence(reader));
    return first;
}

/* What a node may remember. Whether the rest of a pattern matches from some position depends on nothing else,
 * unless there are back references, or the node is within a loop or a look-behind. */
typedef enum memory_use {
    FORGETS,
    LOOPS_REMEMBER, /* within a look-ahead or an atomic group */
    ALL_REMEMBER,
} memory_use;

/* Points the last node of every sequence at what comes after it, and hands out the registers. Returns the
 * node to start with. A NULL `after` ends the match, or that of a look-around or an atomic group. */
static sl_re_node *link_nodes(sl_re_reader *reader, sl_re_node *first, sl_re_node *after, memory_use use)
{
    sl_regex *regex = reader->regex;
    for (sl_re_node *node = first, *following; node && reader->status == SL_OK; node = following) {
        following = node->next;
        node->next = following ? following : after;
        bool is_loop = node->kind == SL_RE_LOOP, is_endless = node->most == SL_RE_UNBOUNDED;
        regex->starts_outside_pairs |= node->set && sl_re_set_is_wide(node->set, false);
        if (node->kind == SL_RE_RUN && is_endless && use == ALL_REMEMBER && !node->is_possessive) {
            node->is_lazy = false; /* only whether there is a match is asked, not which */
            node->slot = regex->register_count;
            regex->register_count += 2;
            node->memo = 1;
        } else if (is_loop || (node->kind == SL_RE_GROUP && node->number > 0 && reader->has_references)) {
            sl_re_node *end = new_node(reader, is_loop ? SL_RE_LOOP_END : SL_RE_GROUP_END, 0, NULL);
            end->other = node;
            node->slot = regex->register_count;
            regex->register_count += 2;
            node->memo = is_loop && is_endless && !node->is_lazy && use != FORGETS ? ++regex->memo_count : 0;
            node->body = link_nodes(reader, node->body, end, node->most > 1 ? FORGETS : use);
        } else if (node->kind == SL_RE_GROUP || node->kind == SL_RE_CHOICE) {
            node->number = 0; /* nothing reads what it captures */
            for (sl_re_node *choice = node; choice; choice = choice->other)
                choice->body = link_nodes(reader, choice->body, node->next, use);
        } else {
            bool forgets = use == FORGETS || node->kind == SL_RE_BEHIND;
            node->body = link_nodes(reader, node->body, NULL, forgets ? FORGETS : LOOPS_REMEMBER);
        }
    }
    return first ? first : after;
}

static void find_needle(sl_regex *regex)
{
    char text[sizeof regex->needle] = "";
    size_t size = 0;
    for (const sl_re_node *node = regex->first; node; node = node->next) {
        if (!is_literal(node) || (node->flags & SL_JAVA_CASE_INSENSITIVE) || node->set->low >= 0x80 ||
            node->set->low == 0)
            size = 0;
        else if (size < sizeof text - 1)
            text[size++] = (char)node->set->low;
        if (size > strlen(regex->needle))
            memcpy(regex->needle, text, size);
    }
}

static void read_whole(sl_re_reader *reader)
{
    reader->at = reader->names.count = 0;
    reader->group_count = 0;
    reader->regex->starts_outside_pairs = reader->last_pair > 0 || reader->regex->is_joni;
    if (reader->flags & SL_JAVA_UNICODE_CHARACTER_CLASS)
        reader->flags |= SL_JAVA_UNICODE_CASE;
    reader->regex->first = read_choices(reader);
    if (sl_re_peek(reader) == ')')
        sl_re_fail(reader, SL_PATTERN_SYNTAX, "unmatched )");
}

/* Decodes the pattern, and replaces \Q and \E with marks on what they enclose. Java leaves quoted letters as
 * they are, and digits other than the first. */
static void read_characters(sl_re_reader *reader, sl_bytes pattern, int32_t *out)
{
    bool is_literal = reader->flags & SL_JAVA_LITERAL, is_quoted = is_literal, is_escaped = false;
    for (size_t at = 0, quoted_from = 0; at < pattern.size;) {
        int32_t character = sl_java_character(pattern, &at);
        bool escapes = character == '\\' && !is_escaped && !is_literal;
        if (escapes && at < pattern.size && pattern.data[at] == (is_quoted ? 'E' : 'Q')) {
            sl_re_not_in_joni(reader);
            is_quoted = !is_quoted;
            quoted_from = ++at;
            continue;
        }
        bool stays = sl_re_is_letter(character) || (sl_re_is_digit(character) && at > quoted_from + 1);
        out[reader->count++] = character + (is_quoted && !stays && character < 0x80 ? SL_RE_QUOTED : 0);
        is_escaped = escapes && !is_quoted;
        if (character > 0xFFFF)
            reader->last_pair = reader->count;
    }
}

sl_status sl_re_parse(sl_regex *regex, int32_t flags, sl_regex_dialect dialect, sl_filter_builder *builder,
                      sl_error *err)
{
    regex->is_joni = dialect == SL_REGEX_JONI;
    if (regex->is_joni) /* HBase passes on three flags, and Joni ends lines only at \n */
        flags =
            (flags & (SL_JAVA_CASE_INSENSITIVE | SL_JAVA_DOTALL | SL_JAVA_MULTILINE)) | SL_JAVA_UNIX_LINES;
    if ((uint32_t)flags >= 2 * SL_JAVA_UNICODE_CHARACTER_CLASS)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "unknown flags 0x%x", (unsigned)flags);
    if (flags & SL_JAVA_LITERAL)
        flags &= ~(SL_JAVA_CANON_EQ | SL_JAVA_COMMENTS);
    if (flags & SL_JAVA_CANON_EQ)
        return sl_fail(err, SL_UNSUPPORTED, "CANON_EQ is not supported");
    if (regex->pattern.size > LONGEST_PATTERN)
        return sl_fail(err, SL_UNSUPPORTED, "the regular expression is too large: 1 MiB is the most");
    int32_t *characters = sl_alloc(builder->arena.memory, regex->pattern.size * sizeof *characters);
    if (!characters)
        return sl_out_of_memory(err);
    sl_re_reader reader = {
        .regex = regex, .builder = builder, .characters = characters, .flags = flags, .err = err};
    read_characters(&reader, regex->pattern, characters);
    read_whole(&reader);
    /* HBase's client sends the flags that hold at the pattern's end, and its server compiles the pattern
     * again starting from those. So "a(?i)b" matches "AB". */
    if (reader.status == SL_OK && dialect == SL_REGEX_VIA_CLIENT && reader.flags != flags) {
        read_whole(&reader);
        if (reader.status == SL_PATTERN_SYNTAX)
            reader.status = sl_fail(err, SL_DO_NOT_RETRY, "not valid under the flags that it ends with");
    }
    if (reader.status == SL_OK)
        find_needle(regex);
    /* The first registers hold the two ends of each group. \9 is legal without a ninth. */
    regex->register_count = reader.has_references ? 2 * (reader.group_count + 10) : 0;
    link_nodes(&reader, regex->first, NULL, reader.has_references ? FORGETS : ALL_REMEMBER);
    sl_vector_free(builder->arena.memory, &reader.names);
    sl_free(builder->arena.memory, characters);
    return reader.status;
}
