/* SPDX-License-Identifier: MIT */

/* What the CPU backend asks of a path. The backend cuts a window into tiles and
 * spreads them over its threads. */
#pragma once

#include "core/backend/path.h"
#include "core/base/stop.h"
#include "core/region/mask.h"
#include "cpu/crew.h"
#include "cpu/dsp/dsp.h"
#include "cpu/survey.h"

/* What a path has made of an operation. It does not change while tiles run. */
typedef struct {
  gpointer data;      /* the path's own */
  gboolean is_shared; /* it runs with `run_shared`, and has no tiles */
  ConvSize max_tile;  /* in frame pixels, for the work to stay in the cache */
  gsize tile_bytes;   /* the most that a tile takes of its thread's scratch */
  ConvSize halo;      /* the pixels that it may read beyond the plan's reach */
  /* Whether the tiles of a frame show the job's watch every pixel of the input,
   * and stop once it has tripped. */
  gboolean watches_alpha;
} ConvCpuPrepared;

/* One tile. */
typedef struct {
  const ConvFrame *in, *out;
  ConvRect pixels;
  const ConvMask *mask;  /* for a plan that has its weights */
  ConvAlphaWatch *watch; /* or NULL */
  const ConvDsp *dsp;
  const ConvStop *stop;
  ConvCpuScratch *scratch;
  /* Go sample by sample, with the very functions that the GPU runs. */
  gboolean is_plain;
} ConvCpuJob;

typedef struct {
  ConvPath parent;
  /* Whether all its operations go into one ConvCpuPrepared, and so share tiles.
   */
  gboolean joins_operations;
  /* Fills in `prepared`, which starts zeroed, or declines. */
  gboolean (*accept) (ConvCpuPrepared *prepared, const ConvPlan *plan,
      const ConvOperation *op, const gchar **reason);
  gboolean (*run) (gconstpointer data, const ConvCpuJob *job, GError **error);
  /* Does all windows (ConvRect) at once, and spreads the work by itself. The
   * job has no pixels and no scratch. */
  gboolean (*run_shared) (gconstpointer data, const ConvCpuJob *job,
      const GArray *windows, ConvCrew *crew, GError **error);
  void (*free) (gpointer data);
} ConvCpuPath;

extern const ConvCpuPath conv_cpu_path_downsampled, conv_cpu_path_lines_i16,
    conv_cpu_path_lines_f32, conv_cpu_path_pointwise, conv_cpu_path_general;
