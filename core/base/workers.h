/* SPDX-License-Identifier: MIT */

/* Spreads numbered tasks over threads, the caller's among them. A child after
 * fork gets threads of its own. */
#pragma once

#include <glib.h>

typedef struct ConvWorkers ConvWorkers;

/* No two tasks that run at once get the same `thread`, from 0..n_threads-1. */
typedef gboolean (*ConvTaskFunc) (
    gpointer data, gint task, gint thread, GError **error);

ConvWorkers *conv_workers_new (gint n_threads, GError **error);
void conv_workers_free (ConvWorkers *workers);

/* Returns when all tasks are done, or with the first error. */
gboolean conv_workers_run (ConvWorkers *workers, gint n_tasks,
    ConvTaskFunc func, gpointer data, GError **error);

/* The same on no more than that many threads, which are the first ones. */
gboolean conv_workers_run_on (ConvWorkers *workers, gint most_threads,
    gint n_tasks, ConvTaskFunc func, gpointer data, GError **error);
