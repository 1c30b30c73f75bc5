/* Counts what _cat/shards lists from two words of each row, so that a table past the limit is refused at once. A row
 * whose words stand elsewhere than the first row's goes uncounted. */

#include "models/import/elasticsearch/elastic.h"

enum { MOST_WORDS = 512 };

typedef enum { LETTER, GAP, ROW_END } ByteKind;

typedef struct {
    const char *at, *end;
    unsigned char kinds[UCHAR_MAX + 1];
} RowScan;

/* Among the words of a row. */
typedef struct {
    int shard, role;
} Positions;

static ByteKind kind_here(const RowScan *scan)
{
    return scan->at < scan->end ? scan->kinds[(unsigned char)*scan->at] : ROW_END;
}

/* Returns its length; 0 at the row's end. */
static size_t pass_word(RowScan *scan)
{
    while (kind_here(scan) == GAP)
        scan->at++;
    const char *start = scan->at;
    while (kind_here(scan) == LETTER)
        scan->at++;
    return (size_t)(scan->at - start);
}

static void pass_row(RowScan *scan)
{
    while (kind_here(scan) != ROW_END)
        scan->at++;
    scan->at += scan->at < scan->end;
}

/* From the header, or from the keys of JSON's first row; otherwise the default. */
static Positions find_positions(RowScan scan, const TableKind *kind, bool is_json)
{
    Positions found = { -1, -1 };
    size_t length = 0;
    for (int i = 0; i < MOST_WORDS && (length = pass_word(&scan)) > 0; i++) {
        g_autofree char *word = g_strndup(scan.at - length, MIN(length, SCENARIO_MAX_NAME_BYTES));
        int column = table_find_column(kind, word);
        if (found.shard < 0 && column == table_find_column(kind, "shard"))
            found.shard = i + is_json;
        if (found.role < 0 && column == table_find_column(kind, "prirep"))
            found.role = i + is_json;
    }
    return found.shard >= 0 && found.role >= 0 ? found : (Positions){ 1, 2 };
}

PlacedCounts elastic_row_count(const Dump *dump, const TableKind *kind, size_t rows)
{
    bool is_json = dump->json_start;
    RowScan scan = { dump->text, dump->text + dump->length, { LETTER } };
    for (const char *gap = is_json ? " \t\r\n\",:[{" : " \t\",;|"; *gap; gap++)
        scan.kinds[(unsigned char)*gap] = GAP;
    for (const char *end = is_json ? "}" : "\r\n"; *end; end++)
        scan.kinds[(unsigned char)*end] = ROW_END;
    Positions positions = find_positions(scan, kind, is_json);
    PlacedCounts counts = { .copies = (double)rows };
    for (; scan.at < scan.end && imported_can_place(counts); pass_row(&scan)) {
        bool is_primary = false, is_first = false;
        for (int i = 0; i <= MAX(positions.shard, positions.role); i++) {
            int letter = pass_word(&scan) == 1 ? scan.at[-1] : 0;
            is_primary |= i == positions.role && (letter == 'p' || letter == 'P');
            is_first |= i == positions.shard && letter == '0';
        }
        counts.shards += is_primary;
        counts.data_sets += is_primary && is_first;
    }
    return counts;
}
