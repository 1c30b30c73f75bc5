#include "tests/api/harness.h"

ShardsimRequest *request_of(const char *line, const char *text)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    ShardsimRequest *request = shardsim_request_new(*words, NULL);
    cr_assert(request, "%s", line);
    for (char **word = words + 1; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        if (g_str_has_prefix(*word, "--"))
            cr_assert(shardsim_request_add_option(request, *parts + 2, parts[1], NULL), "%s", *word);
        else
            shardsim_request_add_operand(request, *word);
    }
    if (text)
        shardsim_request_set_scenario_text(request, text, "s.yaml");
    return request;
}

ShardsimResult *executed(const ShardsimRequest *request)
{
    ShardsimError *error = NULL;
    ShardsimResult *result = shardsim_execute(request, &error);
    cr_assert(result, "%s", error ? shardsim_error_message(error) : "");
    return result;
}

ShardsimResult *result_of(const char *line, const char *text)
{
    g_autoptr(ShardsimRequest) request = request_of(line, text);
    return executed(request);
}

void assert_refused(const ShardsimRequest *request, ShardsimStatus status, const char *part)
{
    g_autoptr(ShardsimError) error = NULL;
    cr_assert_null(shardsim_execute(request, &error));
    cr_assert_eq(shardsim_error_status(error), status, "%s", shardsim_error_message(error));
    cr_assert(strstr(shardsim_error_message(error), part), "%s", shardsim_error_message(error));
}
