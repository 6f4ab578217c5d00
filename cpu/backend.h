/* SPDX-License-Identifier: MIT */

#pragma once

#include "core/backend.h"

/* n_threads 0 chooses from the machine. While CUDACONV_CPU is "portable", only
 * the instructions that every processor of the architecture has are used. */
ConvBackend *conv_cpu_backend_new (guint n_threads, GError **error);

/* How many threads that backend has. */
gint conv_cpu_count_threads (guint n_threads);
