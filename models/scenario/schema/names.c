/* The names of nodes and data sets: how entries make them, and how other parts refer to them. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for memmem
#include <string.h>

#include "models/scenario/schema/loader.h"
#include "sim/util/ids.h"

bool name_is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?");
}

bool glob_may_match(const char *glob, const char *name)
{
    const char *longest = glob;
    size_t length = 0;
    for (const char *run = glob, *at = glob;; at++) {
        if (*at && *at != '*' && *at != '?')
            continue;
        if ((size_t)(at - run) > length) {
            longest = run;
            length = (size_t)(at - run);
        }
        run = at + 1;
        if (!*at)
            return memmem(name, strlen(name), longest, length) != NULL;
    }
}

static bool pattern_matches(const char *pattern, const char *name)
{
    return name_is_glob(pattern) ? glob_may_match(pattern, name) && g_pattern_match_simple(pattern, name)
                                 : g_str_equal(pattern, name);
}

bool name_patterns_match(NamePatterns patterns, const char *name, const char *entry_name)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (pattern_matches(patterns.items[i], name) || (entry_name && pattern_matches(patterns.items[i], entry_name)))
            return true;
    return false;
}

char *naming_name(const Naming *naming, uint32_t ordinal)
{
    if (!naming->numbered)
        return g_strdup(naming->name);
    return g_strdup_printf("%s-%u", naming->name, naming->first_number + ordinal);
}

Roster roster_start(Arena *arena, const char *noun, uint32_t limit)
{
    return (Roster){
        .noun = noun,
        .limit = limit,
        .names = arena_list(arena),
        .members = arena_list(arena),
        .globs = arena_table(arena),
        .by_name = arena_table(arena),
        .entries = arena_table(arena),
        .numbers = arena_table(arena),
    };
}

/* Passes over numbers that were written out, as in "name: data-1". */
static void choose_first_number(const Roster *roster, Naming *naming)
{
    naming->first_number = GPOINTER_TO_UINT(g_hash_table_lookup(roster->numbers, naming->name));
    for (bool taken = true; taken;) {
        naming->first_number++;
        g_autofree char *name = naming_name(naming, 0);
        taken = g_hash_table_contains(roster->by_name, name);
    }
}

bool roster_add(Roster *roster, Input entry, Naming *naming, const void *spec)
{
    const Loader *loader = entry.loader;
    bool has_count = tree_get(entry.tree, "count");
    naming->numbered = has_count || naming->count > 0 || (loader->event && loader->event->every_ns > 0);
    naming->count = has_count ? naming->count : MAX(naming->count, 1);
    if (naming->count == 0)
        return true;
    uint64_t total = (uint64_t)naming->count * loader->repeats;
    if (roster->names->len + total > roster->limit)
        return input_fail(entry, "this makes %" G_GUINT64_FORMAT " %ss in all; the limit is %u",
                          roster->names->len + total, roster->noun, roster->limit);
    if (naming->numbered) {
        choose_first_number(roster, naming);
        g_hash_table_insert(roster->numbers, (char *)naming->name, GUINT_TO_POINTER(naming->first_number + total - 1));
    }

    RosterMember *members = arena_alloc(entry.arena, total, sizeof *members);
    for (uint32_t i = 0; i < total; i++) {
        g_autofree char *made = naming_name(naming, i);
        char *name = naming->numbered ? arena_text(entry.arena, made) : (char *)naming->name;
        members[i] = (RosterMember){ .spec = spec, .naming = naming, .ordinal = i, .index = roster->names->len };
        g_ptr_array_add(roster->names, name);
        g_ptr_array_add(roster->members, &members[i]);
        if (!budget_check(entry))
            return false;
        if (!g_hash_table_insert(roster->by_name, name, &members[i]))
            return input_fail(input_get(entry, "name"), "there is already a %s called \"%s\"", roster->noun, name);
    }
    if (!g_hash_table_contains(roster->entries, naming->name))
        g_hash_table_insert(roster->entries, (char *)naming->name, members);
    return true;
}

static int compare_members(const void *a, const void *b, void *entries)
{
    const RosterMember *first = g_hash_table_lookup(entries, *(char *const *)a);
    const RosterMember *second = g_hash_table_lookup(entries, *(char *const *)b);
    return ORDER_OF(first->index, second->index);
}

/* The names of entries that number what they make, then all the names made. */
static GPtrArray *all_names(const Roster *roster)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, roster->numbers);
    for (void *name = NULL; g_hash_table_iter_next(&iterator, &name, NULL);)
        g_ptr_array_add(names, name);
    g_ptr_array_sort_with_data(names, compare_members, roster->entries);
    g_ptr_array_extend(names, roster->names, NULL, NULL);
    return names;
}

const RosterMember *roster_find(const Roster *roster, Input name)
{
    const char *text = NULL;
    if (!read_name(name, &text))
        return NULL;
    const RosterMember *member = g_hash_table_lookup(roster->by_name, text);
    if (member)
        return member;
    member = g_hash_table_lookup(roster->entries, text);
    if (member)
        input_fail(name, "\"%s\" is a numbered entry; name one %s, such as \"%s\"", text, roster->noun,
                   (char *)roster->names->pdata[member->index]);
    else
        input_fail_unknown(name, roster->noun, text, roster->names);
    return NULL;
}

static bool glob_matches_any(Loader *loader, Roster *roster, const char *glob)
{
    if (g_hash_table_contains(roster->globs, glob))
        return true;
    for (size_t i = 0; i < roster->names->len; i++) {
        const RosterMember *member = roster->members->pdata[i];
        const char *name = roster->names->pdata[i], *entry_name = member->naming->name;
        if (budget_matches(loader, (NamePatterns){ &glob, 1 }, name,
                           member->ordinal == 0 && name != entry_name ? entry_name : NULL))
            return g_hash_table_add(roster->globs, (char *)glob);
    }
    return false;
}

static bool check_pattern(Input input, void *target)
{
    Roster *roster = target;
    const char *text = input.tree->text;
    if (g_hash_table_contains(roster->by_name, text) || g_hash_table_contains(roster->entries, text) ||
        (name_is_glob(text) && glob_matches_any(input.loader, roster, text)))
        return true;
    if (!budget_check(input))
        return false;
    g_autoptr(GPtrArray) known = all_names(roster);
    return input_fail_unknown(input, roster->noun, text, known);
}

static bool check_uses(Input input, void *target)
{
    const Roster *roster = target;
    double count = roster->pattern_uses * roster->names->len;
    return count <= SCENARIO_MAX_COMPARISONS ||
           input_fail(input,
                      "with every repeat, names, globs and labels are compared with a %s %.0f times; the limit is %.0f",
                      roster->noun, count, SCENARIO_MAX_COMPARISONS);
}

void roster_count_uses(Roster *roster, Input input, size_t patterns)
{
    if (roster->pattern_uses == 0)
        loader_check_later(input, check_uses, roster);
    roster->pattern_uses += (double)patterns * input.loader->repeats;
}

static bool read_patterns(Input input, Roster *roster, NamePatterns *patterns)
{
    if (!read_names(input, patterns))
        return false;
    roster_count_uses(roster, input, patterns->count);
    for (size_t i = 0; i < patterns->count; i++)
        loader_check_later(input.tree->kind == TREE_LIST ? input_item(input, i) : input, check_pattern, roster);
    return true;
}

bool read_node_patterns(Input input, void *target)
{
    return read_patterns(input, &input.loader->nodes, target);
}

bool read_data_patterns(Input input, void *target)
{
    return read_patterns(input, &input.loader->data, target);
}

static bool check_member(Input input, void *roster)
{
    return roster_find(roster, input);
}

bool read_node_name(Input input, void *target)
{
    loader_check_later(input, check_member, &input.loader->nodes);
    return read_name(input, target);
}

bool read_data_name(Input input, void *target)
{
    loader_check_later(input, check_member, &input.loader->data);
    return read_name(input, target);
}
