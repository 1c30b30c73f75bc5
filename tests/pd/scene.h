/* Small scenarios in which only the checkers act, unless a test sets a scheduler's limit. */
#pragma once

#include "tests/support/claims.h"

typedef struct {
    int stores;         /* n-1, n-2 ...; 4 if not given */
    const char *node;   /* further keys of their entry */
    const char *others; /* further entries of `nodes` */
    int regions;        /* of the table t; 1 if not given */
    const char *size;   /* 100mb if not given */
    const char *row;    /* where every region starts, its leader first; "n-1, n-2, n-3" if not given */
    const char *table;  /* further keys of its entry */
    const char *load;   /* the keys of its workload */
    const char *events;
    const char *set; /* as for --set, with "; " between */
} Scene;

/* Runs it, and checks the claims as expect_claims does. The record lives until the next call. */
#define PLAY(claims, ...) scene_play((Scene){ __VA_ARGS__ }, claims)
const Record *scene_play(Scene scene, const char *claims);

/* There must be one. */
const RecordMove *scene_move(const Record *record, MoveKind kind, uint32_t nth);

#define expect_between(got, least, most) cr_expect((got) >= (least) && (got) <= (most), #got " is %g", (double)(got))
#define expect_mark(record, kind, part) cr_expect_not_null(find_mark(record, kind, part), "no mark says: %s", part)
#define expect_reason(move, part) cr_expect(strstr((move)->reason, part), "the reason is: %s", (move)->reason)
