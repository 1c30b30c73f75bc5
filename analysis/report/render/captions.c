#include "analysis/report/render/captions.h"

#include <math.h>
#include <string.h>

#include "analysis/report/render/lettering.h"
#include "analysis/report/text.h"
#include "sim/util/each.h"

/* In pixels. */
enum { GAP = 6, MARKER = 4, MOST_RULE_WIDTH = 280, MOST_NOTE_WIDTH = 250 };
enum { JOINED_COLUMNS = 24, MOST_DETAILED_RULES = 16, LETTERS = 26 };

static void add_label(Layout *layout, PlacedText label)
{
    g_array_append_val(layout->labels, label);
}

static void add_footnote(Layout *layout, const char *key, const char *text)
{
    g_ptr_array_add(layout->footnotes, (char *)arena_printf(layout->arena, "%s %s", key, text));
}

static double x_of(const Layout *layout, double value)
{
    return layout->left + scale_share(&layout->x, value) * (layout->right - layout->left);
}

static double y_of(const Layout *layout, double value)
{
    return layout->bottom - scale_share(&layout->y, value) * (layout->bottom - layout->top);
}

/* An event's kind comes before the colon, and is what stays when room is short. */
static const char *rule_text(const Layout *layout, const Caption *rule, bool is_brief)
{
    int length = (int)(is_brief ? strcspn(rule->text, ":") : strlen(rule->text));
    return lettering_fitted(layout->arena, arena_printf(layout->arena, "%.*s", length, rule->text), MOST_RULE_WIDTH);
}

/* A label starts at its line, unless it would leave the drawing. */
static PlacedText above_rule(const Layout *layout, const Caption *rule, const char *text, double width)
{
    double x = fmin(x_of(layout, rule->x) - MARKER, layout->width - LAYOUT_EDGE - width);
    return (PlacedText){ .text = text, .x = x, .y = layout->top - 12, .ink = INK_QUIET };
}

/* Labels all of the upright rules, or none. */
static bool name_upright_rules(Layout *layout, bool is_brief)
{
    guint before = layout->labels->len;
    double taken = 0;
    EACH_ITEM (layout->chart->x.rules, const Caption, rule) {
        const char *text = rule_text(layout, rule, is_brief);
        PlacedText label = above_rule(layout, rule, text, lettering_width(text));
        if (label.x < taken) {
            g_array_set_size(layout->labels, before);
            return false;
        }
        taken = label.x + lettering_width(text) + GAP;
        add_label(layout, label);
    }
    return true;
}

/* Rules that stand too close for a number each share a range. */
static void number_upright_rules(Layout *layout)
{
    const GArray *rules = layout->chart->x.rules;
    const Caption *rule = (const Caption *)rules->data;
    double widest = lettering_width(arena_printf(layout->arena, "%u–%u", rules->len, rules->len));
    for (guint first = 0, end = 0; first < rules->len; first = end) {
        PlacedText label = above_rule(layout, &rule[first], arena_printf(layout->arena, "%u", first + 1), widest);
        for (end = first + 1; end < rules->len; end++) {
            if (above_rule(layout, &rule[end], NULL, widest).x >= label.x + lettering_width(label.text) + GAP)
                break;
            label.text = arena_printf(layout->arena, "%u–%u", first + 1, end + 1);
        }
        add_label(layout, label);
    }
    for (guint i = 0; i < rules->len; i++)
        add_footnote(layout, arena_printf(layout->arena, "%u.", i + 1),
                     rule_text(layout, &rule[i], rules->len > MOST_DETAILED_RULES));
}

static double widest_level_rule(const Layout *layout)
{
    double width = 0;
    EACH_ITEM (layout->chart->y.rules, const Caption, rule)
        width = fmax(width, lettering_width(rule_text(layout, rule, false)));
    return width;
}

static bool letters_level_rules(const Layout *layout)
{
    return widest_level_rule(layout) > layout->width / 5;
}

double captions_margin(const Layout *layout)
{
    return GAP + LAYOUT_EDGE + (letters_level_rules(layout) ? LETTER_SIZE : widest_level_rule(layout));
}

/* Labels stand in the right margin, pushed apart where they would overlap. */
static void name_level_rules(Layout *layout)
{
    const GArray *rules = layout->chart->y.rules;
    double lowest_free = layout->bottom - MARKER;
    for (guint i = 0; i < rules->len; i++) {
        const Caption *rule = &g_array_index(rules, Caption, i);
        double highest = layout->top + MARKER + (rules->len - 1 - i) * LINE_HEIGHT;
        double y = fmin(fmax(y_of(layout, rule->x), highest), lowest_free);
        lowest_free = y - LINE_HEIGHT;
        const char *text = rule_text(layout, rule, false);
        if (letters_level_rules(layout)) {
            const char *letter = arena_printf(layout->arena, "%c", 'a' + i % LETTERS);
            add_footnote(layout, arena_printf(layout->arena, "%s.", letter), text);
            text = letter;
        }
        add_label(layout, (PlacedText){ .text = text, .x = layout->right + GAP, .y = y, .ink = INK_QUIET });
    }
}

/* A note is left out if its cell is too small for it. The colour still gives the value. */
static void place_cell_note(Layout *layout, const Caption *note)
{
    const Plot *cells = layout->chart->plots->pdata[0];
    EACH_ITEM (cells->points, const Point, cell) {
        if (!(cell->x < note->x && note->x < cell->x_end && cell->low < note->y && note->y < cell->high))
            continue;
        double room = x_of(layout, cell->x_end) - x_of(layout, cell->x) - 2;
        g_auto(GStrv) words = g_strsplit(note->text, " ", -1);
        for (char **word = words; *word; word++)
            if (lettering_width(*word) > room)
                return;
        const GPtrArray *lines = lettering_wrapped(layout->arena, note->text, room, G_MAXUINT);
        if (lines->len * LINE_HEIGHT > y_of(layout, cell->low) - y_of(layout, cell->high))
            return;
        Ink ink = scale_share(&layout->heat, cell->y) > 0.6 ? INK_ON_DARK : INK_PLAIN;
        for (guint i = 0; i < lines->len; i++) {
            double y = y_of(layout, note->y) + (i - (lines->len - 1) / 2.0) * LINE_HEIGHT;
            add_label(layout, (PlacedText){ lines->pdata[i], x_of(layout, note->x), y, ANCHOR_MIDDLE, ink, false });
        }
    }
}

/* One text for the note at `first` and the later ones whose markers it hides, which are marked as `told`. */
static const char *join_notes(const Layout *layout, guint first, bool *told)
{
    const GArray *notes = layout->chart->notes;
    const Caption *note = &g_array_index(notes, Caption, first);
    g_autoptr(GString) text = g_string_new(note->text);
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(said, (char *)note->text);
    unsigned more = 0;
    for (guint i = first + 1; i < notes->len; i++) {
        const Caption *other = &g_array_index(notes, Caption, i);
        double across = x_of(layout, note->x) - x_of(layout, other->x);
        if (told[i] || hypot(across, y_of(layout, note->y) - y_of(layout, other->y)) >= MARKER)
            continue;
        told[i] = true;
        if (!g_hash_table_add(said, (char *)other->text))
            continue;
        if (more > 0 || text_columns(text->str) + text_columns(other->text) > JOINED_COLUMNS)
            more++;
        else
            g_string_append_printf(text, "; %s", other->text);
    }
    if (more > 0)
        g_string_append_printf(text, " and %u more", more);
    return arena_text(layout->arena, text->str);
}

/* Whether a note would stay in the plot, and clear of the other notes and of all points. */
static bool has_room(const Layout *layout, PlacedText label)
{
    double end = label.x + lettering_width(label.text), half = LINE_HEIGHT / 2.0;
    if (label.x < layout->left + 2 || end > layout->right + MARKER || label.y - half < layout->top - MARKER ||
        label.y + half > layout->bottom)
        return false;
    EACH_ITEM (layout->labels, const PlacedText, other)
        if (other->ink == INK_NOTE && fabs(other->y - label.y) < LINE_HEIGHT && other->x < end + GAP &&
            label.x < other->x + lettering_width(other->text) + GAP)
            return false;
    EACH_POINTER (layout->chart->plots, const Plot, plot) {
        EACH_ITEM (plot->points, const Point, point) {
            double x = x_of(layout, point->x);
            if (label.x - MARKER < x && x < end + MARKER && fabs(y_of(layout, point->y) - label.y) < half + 2)
                return false;
        }
    }
    return true;
}

static bool place_beside(Layout *layout, const Caption *note, const char *text)
{
    double x = x_of(layout, note->x), y = y_of(layout, note->y), width = lettering_width(text);
    const double starts[] = { x + 2 * MARKER, x - 2 * MARKER - width, x - width / 2 }, levels[] = { y - 12, y + 12, y };
    for (size_t level = 0; level < G_N_ELEMENTS(levels); level++) {
        for (size_t start = 0; start < G_N_ELEMENTS(starts); start++) {
            PlacedText label = { .text = text, .x = starts[start], .y = levels[level], .ink = INK_NOTE };
            if (has_room(layout, label)) {
                add_label(layout, label);
                return true;
            }
        }
    }
    return false;
}

/* A note without room becomes a footnote, and is left out if even its number has none. */
static void place_point_notes(Layout *layout)
{
    const GArray *notes = layout->chart->notes;
    g_autofree bool *told = g_new0(bool, notes->len);
    unsigned footnotes = 0, left_out = 0;
    for (guint i = 0; i < notes->len; i++) {
        if (told[i])
            continue;
        const Caption *note = &g_array_index(notes, Caption, i);
        const char *text = join_notes(layout, i, told), *key = arena_printf(layout->arena, "[%u]", footnotes + 1);
        if (place_beside(layout, note, lettering_fitted(layout->arena, text, MOST_NOTE_WIDTH)))
            continue;
        if (place_beside(layout, note, key)) {
            add_footnote(layout, key, text);
            footnotes++;
        } else {
            left_out++;
        }
    }
    if (left_out > 0)
        add_footnote(layout, arena_printf(layout->arena, "%u", left_out),
                     left_out == 1 ? "label has no room" : "labels have no room");
}

void captions_place(Layout *layout)
{
    if (!name_upright_rules(layout, false) && !name_upright_rules(layout, true))
        number_upright_rules(layout);
    name_level_rules(layout);
    if (!layout->chart->heat.label) {
        place_point_notes(layout);
        return;
    }
    EACH_ITEM (layout->chart->notes, const Caption, note)
        place_cell_note(layout, note);
}
