/* SPDX-License-Identifier: MIT */

/* What all suites share. A suite's one argument is its route, which names a
 * backend and a path: cpu-tuned (the default), cpu-avx2, cpu-portable,
 * cpu-general, cuda-tuned, cuda-t4, cuda-general, cuda-conv2d_f32_9x9 or
 * cuda-pixel_filter. */
#pragma once

#include <gst/check/gstcheck.h>

#include "core/backend/backend.h"
#include "tests/support/matrix.h"
#include "tests/support/picture.h"
#include "tests/support/random.h"

#define N_FORMATS 31
extern const gchar *const formats[N_FORMATS];

/* One format for each way in which samples lie in memory. The first are those
 * that the paths for bytes take. */
#define N_BYTE_LAYOUTS 5
#define N_LAYOUTS 8
extern const gchar *const layouts[N_LAYOUTS];

/* All but `none`. */
#define N_COLORS 9
extern const gchar *const colors[N_COLORS];

#define N_BORDERS 5
extern const gchar *const borders[N_BORDERS];

#define N_SHAPES 3
extern const gchar *const shapes[N_SHAPES];

#define N_ALPHA_MODES 5
extern const gchar *const alpha_modes[N_ALPHA_MODES];

/* All but `filter`. */
#define N_REGION_EFFECTS 3
extern const gchar *const region_effects[N_REGION_EFFECTS];

/* For main. Skips a CUDA route without a GPU, unless CUDACONV_REQUIRE_GPU=1. */
int run_suite (int argc, char **argv, Suite *(*make_suite) (void) );

/* For a suite that needs other elements. Call it before gst_init or run_suite.
 */
void suite_enable_plugins (void);

TCase *suite_add_case (Suite *suite, const gchar *name);

gboolean route_is_cuda (void);
gboolean route_is_general (void);
ConvBackend *route_backend_new (guint n_threads);
CudaconvContext *route_matrix_context_new (guint n_threads);

void assert_within_a_code (
    const Effect *effect, const Picture *in, const Picture *out);
void assert_accurate_on_noise (
    const Effect *effect, const Picture *in, const Picture *out);

#define assert_contains(text, part) \
  fail_unless (strstr (text, part), "\"%s\" lacks \"%s\"", text, part)
