/* SPDX-License-Identifier: MIT */

#pragma once

#include "core/backend/backend.h"
#include "core/matrix/backend.h"

/* n_threads 0 chooses from the machine. */
ConvBackend *conv_cpu_backend_new (guint n_threads, GError **error);
ConvMatrixBackend *conv_cpu_matrix_backend_new (
    guint n_threads, GError **error);
