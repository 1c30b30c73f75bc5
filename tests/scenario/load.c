#include "tests/scenario/load.h"

#include <string.h>

static Scenario *parse(const char *text, const char *const *overrides, GError **error)
{
    return scenario_parse(text, strlen(text), "test.yaml", &(ScenarioOptions){ test_systems, overrides }, error);
}

Scenario *load_with(const char *text, const char *const *overrides)
{
    g_autoptr(GError) error = NULL;
    Scenario *scenario = parse(text, overrides, &error);
    cr_assert_not_null(scenario, "%s\nin:\n%.2000s", error->message, text);
    return scenario;
}

Scenario *load(const char *text)
{
    return load_with(text, NULL);
}

void expect_refusal(const char *text, const char *const *overrides, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Scenario) scenario = parse(text, overrides, &error);
    cr_expect(!scenario && g_error_matches(error, INPUT_ERROR, 0) && strstr(error->message, message),
              "expected: %s\ngot: %s\nin:\n%.300s", message, error ? error->message : "no error", text);
}

void expect_refusals(const Refusal *refusals)
{
    for (; refusals->text; refusals++)
        expect_refusal(refusals->text, NULL, refusals->message);
}

static void append_words(GString *text, Words words)
{
    for (size_t i = 0; i < words.count; i++)
        g_string_append_printf(text, "%s%s", i ? "|" : "", words.items[i]);
}

void expect_words(Words words, const char *joined)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_words(text, words);
    cr_expect_str_eq(text->str, joined);
}

void expect_labels(LabelSpecs labels, const char *joined)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < labels.count; i++) {
        g_string_append_printf(text, "%s%s=", i ? " " : "", labels.items[i].key);
        append_words(text, labels.items[i].values);
    }
    cr_expect_str_eq(text->str, joined);
}

void expect_name(const Naming *naming, uint32_t ordinal, const char *name)
{
    g_autofree char *made = naming_name(naming, ordinal);
    cr_expect_str_eq(made, name);
}
