#include "analysis/studies/tune/surrogate.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_math.h>

/* The choices for each key's length, and for the share of noise. A fit moves each by at most one step. */
enum { CHOICES = 6, USUAL_CHOICE = 2, MOST_REFITTED = 5 };
static const double lengths[CHOICES] = { 0.12, 0.25, 0.5, 1, 2.5, 10 };
static const double noises[CHOICES] = { 1e-4, 1e-3, 0.01, 0.04, 0.15, 0.5 };
/* The log-likelihood that a squared step from the usual choice must earn, so that a few points do not settle it. */
#define PRIOR_WEIGHT 0.3

struct Surrogate {
    const Study *study;
    int choices[STUDY_MAX_KEYS + 1]; /* for each key, and then for the noise */
    size_t next_refitted;
    GArray *observations;
    double centre, scale;
    gsl_matrix *factor;  /* Cholesky's, of the covariances */
    gsl_vector *weights; /* the values less `centre`, solved by the factor */
};

Site site_of(const Study *study, const size_t *value_indices)
{
    Site site = { 0 };
    for (size_t i = 0; i < study->key_count; i++) {
        const StudyKey *key = &study->keys[i];
        if (key->value_count == 1)
            continue;
        double low = key->values[0].number, high = key->values[key->value_count - 1].number;
        site.place[i] = (double)value_indices[i] / (double)(key->value_count - 1);
        if (key->unit != UNIT_WORD)
            site.level[i] =
                (low > 0 ? log(key->values[value_indices[i]].number / low) / log(high / low) : site.place[i]) - 0.5;
    }
    return site;
}

static double gap(const Study *study, size_t key, const Site *one, const Site *other)
{
    double apart = one->place[key] - other->place[key];
    return study->keys[key].unit == UNIT_WORD ? apart != 0 : apart;
}

double site_distance(const Study *study, const Site *one, const Site *other)
{
    double sum = 0;
    for (size_t key = 0; key < study->key_count; key++)
        sum += gsl_pow_2(gap(study, key, one, other));
    return sum;
}

Surrogate *surrogate_new(const Study *study)
{
    Surrogate *surrogate = g_new(Surrogate, 1);
    *surrogate = (Surrogate){ study, .observations = g_array_new(FALSE, FALSE, sizeof(Observation)) };
    for (size_t i = 0; i <= study->key_count; i++)
        surrogate->choices[i] = USUAL_CHOICE;
    return surrogate;
}

void surrogate_free(Surrogate *surrogate)
{
    g_array_unref(surrogate->observations);
    gsl_matrix_free(surrogate->factor);
    gsl_vector_free(surrogate->weights);
    g_free(surrogate);
}

static double covariance(const Surrogate *surrogate, const Site *one, const Site *other)
{
    const double trend_weight = 4;
    double squared = 0, trend = 1;
    for (size_t key = 0; key < surrogate->study->key_count; key++) {
        double scaled = gap(surrogate->study, key, one, other) / lengths[surrogate->choices[key]];
        squared += 5 * scaled * scaled;
        trend += trend_weight * one->level[key] * other->level[key];
    }
    double distance = sqrt(squared);
    return (1 + distance + squared / 3) * exp(-distance) + trend;
}

static double noise(const Surrogate *surrogate)
{
    return noises[surrogate->choices[surrogate->study->key_count]];
}

/* Returns how likely the choices are, as a logarithm. The noise keeps the matrix positive definite. */
static double solve(Surrogate *surrogate)
{
    const Observation *seen = (const Observation *)surrogate->observations->data;
    size_t count = surrogate->observations->len;
    for (size_t i = 0; i < count; i++) {
        gsl_vector_set(surrogate->weights, i, seen[i].value - surrogate->centre);
        for (size_t j = 0; j <= i; j++)
            gsl_matrix_set(surrogate->factor, i, j,
                           covariance(surrogate, seen[i].site, seen[j].site) + (i == j ? noise(surrogate) : 0));
    }
    gsl_linalg_cholesky_decomp1(surrogate->factor);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, surrogate->factor, surrogate->weights);
    surrogate->scale = gsl_blas_dnrm2(surrogate->weights) / sqrt((double)count);
    double likelihood = -(double)count * log(surrogate->scale);
    for (size_t i = 0; i < count; i++)
        likelihood -= log(gsl_matrix_get(surrogate->factor, i, i));
    for (size_t i = 0; i <= surrogate->study->key_count; i++)
        likelihood -= PRIOR_WEIGHT * gsl_pow_2(surrogate->choices[i] - USUAL_CHOICE);
    return likelihood;
}

static void refit_choices(Surrogate *surrogate)
{
    size_t count = surrogate->study->key_count + 1;
    double best = solve(surrogate);
    for (size_t turn = 0; turn < MIN(count, MOST_REFITTED); turn++) {
        int *choice = &surrogate->choices[surrogate->next_refitted++ % count], before = *choice, kept = before;
        for (*choice = before - 1; *choice <= before + 1 && kept == before; *choice += 2) {
            double likelihood = *choice >= 0 && *choice < CHOICES ? solve(surrogate) : -INFINITY;
            kept = likelihood > best ? *choice : kept;
            best = fmax(best, likelihood);
        }
        *choice = kept;
    }
    solve(surrogate);
}

bool surrogate_fit(Surrogate *surrogate, const Observation *observations, size_t count)
{
    double sum = 0;
    bool differ = false;
    for (size_t i = 0; i < count; i++) {
        sum += observations[i].value;
        differ |= observations[i].value != observations[0].value;
    }
    if (!differ)
        return false;
    g_array_append_vals(g_array_set_size(surrogate->observations, 0), observations, (guint)count);
    surrogate->centre = sum / (double)count;
    gsl_matrix_free(surrogate->factor);
    gsl_vector_free(surrogate->weights);
    surrogate->factor = gsl_matrix_calloc(count, count);
    surrogate->weights = gsl_vector_alloc(count);
    refit_choices(surrogate);
    return true;
}

Guess surrogate_guess(const Surrogate *surrogate, const Site *site)
{
    const Observation *seen = (const Observation *)surrogate->observations->data;
    size_t count = surrogate->observations->len;
    g_autofree double *shared = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        shared[i] = covariance(surrogate, seen[i].site, site);
    gsl_vector_view solved = gsl_vector_view_array(shared, count);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, surrogate->factor, &solved.vector);
    double shift = 0, explained = 0;
    gsl_blas_ddot(&solved.vector, surrogate->weights, &shift);
    gsl_blas_ddot(&solved.vector, &solved.vector, &explained);
    /* The noise counts, since what looks like noise is a real difference between neighbours. */
    double variance = fmax(0, covariance(surrogate, site, site) - explained) + noise(surrogate);
    return (Guess){ surrogate->centre + shift, surrogate->scale * sqrt(variance) };
}
