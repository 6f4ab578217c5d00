/* SPDX-License-Identifier: MIT */

/* Times many cases quickly, beside nothing but a copy, and sums them up. Both
 * functions return an exit status. */
#pragma once

#include "tests/bench/rotation.h"

int draw_run_cases (ConvCudaDevice *gpu, const gchar *const *names);

/* For each seed, a hundred ordinary settings at random. */
int draw_run_seeds (ConvCudaDevice *gpu, const gchar *const *seeds);
