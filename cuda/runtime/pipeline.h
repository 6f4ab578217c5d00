/* SPDX-License-Identifier: MIT */

/* The transfer pipeline copies a frame that kernels cannot use where it is to
 * the device, and the result back. It works in bands of rows, so that staging,
 * upload, kernels and download overlap within one frame. */
#pragma once

#include "core/plan/plan.h"
#include "cuda/runtime/device.h"

typedef struct ConvTransferPipeline ConvTransferPipeline;

/* Queues the kernels for a window on the device's stream. Any thread may call
 * it, one at a time. */
typedef gboolean (*ConvTransferPipelineFunc) (gpointer data,
    const ConvFrame *in, const ConvFrame *out, ConvRect window, GError **error);

typedef struct {
  const ConvPlan *plan;
  const ConvFrame *in, *out;
  /* Whether the input, and the output, go through a device frame that the
   * pipeline owns. */
  gboolean copies_in, copies_out;
  ConvRect window;
  gint halo; /* as for conv_bands_cut */
  ConvTransferPipelineFunc func;
  /* Unless it is NULL, it follows the last band, and may queue work that
   * changes the output again. It gets the whole window, and sets it to what it
   * changes. */
  gboolean (*mend) (gpointer data, const ConvFrame *in, const ConvFrame *out,
      ConvRect *window, GError **error);
  gpointer data;
} ConvTransferPipelineJob;

/* All three functions need the context entered. */
ConvTransferPipeline *conv_transfer_pipeline_new (
    const ConvCudaDevice *device, guint n_threads, GError **error);
void conv_transfer_pipeline_free (ConvTransferPipeline *pipeline);

/* With a frame in host memory, all work is over on return, after a failure too.
 */
gboolean conv_transfer_pipeline_run (ConvTransferPipeline *pipeline,
    const ConvTransferPipelineJob *job, GError **error);
