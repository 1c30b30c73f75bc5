#include "models/cluster/explanation.h"

static void clear_section(void *section)
{
    g_array_unref(((Section *)section)->remarks);
}

Explanation *explanation_new(void)
{
    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){ g_array_new(FALSE, FALSE, sizeof(Section)), g_string_chunk_new(4096) };
    g_array_set_clear_func(explanation->sections, clear_section);
    return explanation;
}

void explanation_free(Explanation *explanation)
{
    g_array_unref(explanation->sections);
    g_string_chunk_free(explanation->texts);
    g_free(explanation);
}

static const char *keep(Explanation *explanation, const char *text)
{
    return text ? g_string_chunk_insert_const(explanation->texts, text) : NULL;
}

void explanation_section(Explanation *explanation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *heading = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Section section = { keep(explanation, heading), g_array_new(FALSE, FALSE, sizeof(Remark)) };
    g_array_append_val(explanation->sections, section);
}

void explanation_remark(Explanation *explanation, Remark remark, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    remark.node = keep(explanation, remark.node);
    remark.rule = keep(explanation, remark.rule);
    remark.text = keep(explanation, text);
    g_array_append_val(g_array_index(explanation->sections, Section, explanation->sections->len - 1).remarks, remark);
}
