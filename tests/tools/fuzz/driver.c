/* libFuzzer's entry points. Half of the mutations change a whole word or line, which leaves the syntax intact. */
#include <stdint.h>
#include <string.h>

#include "tests/tools/fuzz/target.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t most);

typedef struct {
    gssize start, length;
} Span;

static const char extremes[] = "0 1 2 -1 -0 0.5 17 65 256 1e-320 1e-9 999 2147483647 2147483648 4294967295 4294967296 "
                               "9223372036854775807 18446744073709551615 1e19 1e38 1e308 -1e308 nan inf 1ns 289y -289y "
                               "1e18pb -1gb 100% null true [] {} [null] [[]] [{}] {\"\":{}} \"\" \"*\" \"-1\" \"nan\" "
                               "\"1e308\" \"1e18pb\" \"\\n\" \"é\"";

/* The run around a random byte that has none of `ends`. */
static Span pick(const GString *text, const char *ends, GRand *random)
{
    gssize start = g_rand_int_range(random, 0, (gint32)text->len), end = start;
    while (start > 0 && !strchr(ends, text->str[start - 1]))
        start--;
    while (!strchr(ends, text->str[end]))
        end++;
    return (Span){ start, end - start };
}

/* A value follows a colon; a table has none, and then any word will do. */
static Span pick_value(const GString *text, GRand *random)
{
    Span word = { 0 };
    for (int tries = 0; tries < 4 && (word.length == 0 || text->str[word.start + word.length] == ':'); tries++)
        word = pick(text, " \t\r\n\f,;:[]{}", random);
    return word;
}

static void replace(GString *text, Span span, const char *other, gssize other_length)
{
    g_autofree char *copy = g_strndup(other, (gsize)other_length);
    g_string_insert(g_string_erase(text, span.start, span.length), span.start, copy);
}

static void use_extreme(GString *text, GRand *random)
{
    g_autoptr(GString) choices = g_string_new(extremes);
    Span extreme = pick(choices, " ", random);
    replace(text, pick_value(text, random), extremes + extreme.start, extreme.length);
}

static void copy_value(GString *text, GRand *random)
{
    Span from = pick_value(text, random);
    replace(text, pick_value(text, random), text->str + from.start, from.length);
}

static void copy_line(GString *text, GRand *random)
{
    Span from = pick(text, "\n", random), to = pick(text, "\n", random);
    replace(text, (Span){ to.start, 0 }, text->str + from.start, from.length + 1);
}

static void drop_line(GString *text, GRand *random)
{
    replace(text, pick(text, "\n", random), "", 0);
}

static void drop_file(GString *text, GRand *random)
{
    replace(text, pick(text, "\f", random), "", 0);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t most, unsigned seed)
{
    static void (*const mutations[])(GString *, GRand *) = {
        use_extreme, use_extreme, use_extreme, use_extreme, copy_value, copy_value, copy_line, drop_line, drop_file,
    };
    if (length == 0 || seed % 2)
        return LLVMFuzzerMutate(bytes, length, most);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)length);
    mutations[g_rand_int_range(random, 0, G_N_ELEMENTS(mutations))](text, random);
    length = MIN(text->len, most);
    memcpy(bytes, text->str, length);
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    g_free(fuzz_refusal(bytes, length));
    return 0;
}
