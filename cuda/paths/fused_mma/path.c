/* SPDX-License-Identifier: MIT */

/* A color step, weights, a blur and a small kernel in one pass, with the blur
 * on the tensor cores. */

#include "core/precision/fused.h"
#include "cuda/paths/fused_mma/params.h"
#include "cuda/strip/batch.h"

/* Of rows in shared memory, in their numbers. They avoid bank conflicts. */
#define WINDOW_PADDING 8
#define HALVES_PADDING 8

/* Two blocks fill each other's waits at barriers, but narrower strips than this
 * would cost more in halos. */
#define LEAST_SHARED_WIDTH 96

#define RESERVED_BYTES 1024 /* by the driver, of each block's shared memory */

G_STATIC_ASSERT (sizeof (ConvFusedParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const ConvCudaImage conv_fused_mma_images[];

typedef struct {
  ConvFusedParams params;
  ConvCudaLaunch launch; /* without a grid */
  guint first_fragment;
} Blur;

typedef struct {
  ConvStripState parent;
  Blur blurs[CONV_MAX_OPERATIONS]; /* by the pieces */
  GArray *fragments;
  ConvCudaUpload upload;
  gboolean is_uploaded;
} State;

static void
reset (ConvCudaState *state)
{
  State *self = (State *) state;

  conv_strip_reset (state);
  self->is_uploaded = FALSE;
  if (!self->fragments)
    self->fragments = g_array_new (FALSE, FALSE, sizeof (ConvFragment));
  g_array_set_size (self->fragments, 0);
}

/* A block of the Toeplitz matrix. `first` is the offset from its first output
 * to its first input. */
static ConvFragment
make_fragment (const ConvFusedAxis *taps, gint part, gint first)
{
  ConvFragment fragment;

  for (gint i = 0; i < CONV_FRAGMENT_HALVES; i++) {
    const gint tap =
        first + conv_fragment_column (i) - conv_fragment_row (i) - taps->first;

    fragment.halves[i] =
        tap >= 0 && tap < taps->count ? taps->halves[part][tap] : 0;
  }
  return fragment;
}

static void
add_fragments (
    GArray *fragments, const ConvFusedAxis *taps, const ConvFusedParams *params)
{
  for (gint i = 0; i < params->parts * params->bands; i++) {
    const ConvFragment fragment = make_fragment (taps, i / params->bands,
        CONV_STRIP_STEP * (i % params->bands) -
            conv_fused_halo (params->bands));

    g_array_append_val (fragments, fragment);
  }
}

static gint
count_axes (const ConvFilter *blur)
{
  return conv_filter_has_alike_axes (blur) ? 1 : 2;
}

static void
describe_blur (
    ConvFusedParams *params, const ConvFilter *blur, const ConvFusedTaps *taps)
{
  const gint radius = blur ? conv_extent_radius (conv_filter_extent (blur)) : 0;

  params->bands =
      blur ? 1 + conv_divide_up (MAX (radius, 1), conv_fused_halo (2)) : 0;
  params->bands += params->bands == 6; /* which has no code of its own */
  params->parts = taps->parts;
  params->value_parts = taps->value_parts;
  params->ring_steps = 1 + params->bands / 2;
  params->n_fragments =
      blur ? count_axes (blur) * params->parts * params->bands : 0;
  params->row_gain = (gfloat) taps->across.correction;
}

/* For strips of that width. Returns the bytes of shared memory. */
static gint
lay_out (ConvFusedParams *params, ConvStripPiece *piece, gint width)
{
  const gint fragment = sizeof (ConvFragment);
  gint bytes = conv_strip_piece_lay_out (piece, width, WINDOW_PADDING);

  params->row_fragments = bytes;
  bytes += fragment * params->n_fragments;
  params->column_fragments = bytes - fragment * params->parts * params->bands;
  params->pitch =
      2 * (width + 2 * conv_fused_halo (params->bands) + HALVES_PADDING);
  for (gint i = 0; i < piece->source.n_terms; i++) {
    const gint step_bytes =
        params->value_parts * CONV_STRIP_STEP * params->pitch;
    const gboolean has_ring = (piece->source_terms >> i & 1) != 0;

    params->halves[i] = (ConvFusedHalves) { bytes, has_ring ? step_bytes : 0 };
    bytes += step_bytes * (has_ring ? params->ring_steps : 1);
  }
  params->history = bytes;
  params->history_bytes = params->parts * 2 * conv_fused_halo (params->bands) *
      2 * CONV_STRIP_BLOCK;
  params->n_blurred = __builtin_popcount (piece->source.blurred_terms);
  return bytes +
      width / CONV_STRIP_BLOCK * params->n_blurred * params->history_bytes;
}

/* Takes the widest strips with which that many blocks fit on a multiprocessor.
 * With its halo, a strip has at most a patch for each thread that reads. */
static gboolean
try_blocks (Blur *blur, ConvStripPiece *piece, gint blocks, gint most_bytes)
{
  const gint least = blocks > 1 ? LEAST_SHARED_WIDTH : CONV_STRIP_BLOCK;
  const gint most =
      CONV_STRIP_MAX_WIDTH - 2 * conv_fused_halo (blur->params.bands);

  blur->launch.threads = CONV_FUSED_THREADS / blocks;
  for (gint width = most & -CONV_STRIP_BLOCK; width >= least;
      width -= CONV_STRIP_BLOCK) {
    blur->launch.shared_bytes = lay_out (&blur->params, piece, width);
    if (blocks * (blur->launch.shared_bytes + RESERVED_BYTES) <=
        most_bytes + RESERVED_BYTES)
      return TRUE;
  }
  return FALSE;
}

/* Describes the piece behind the others. Returns whether it fits. */
static gboolean
describe (State *self, const ConvSteps *steps, const ConvFusedTaps *taps)
{
  const gint most_bytes = self->parent.parent.device->max_shared_bytes;
  ConvStripHostPiece *host = &self->parent.pieces[self->parent.n_pieces];
  ConvStripPiece *piece = &host->params;
  Blur *blur = &self->blurs[self->parent.n_pieces];
  ConvStripWish wish = conv_strip_wish (steps);

  wish.alpha_floor = CONV_FUSED_ALPHA_FLOOR;
  wish.blur_scale =
      taps->across.scale * taps->down.scale * taps->down.correction;
  conv_strip_piece_describe (host, steps, &wish);
  describe_blur (&blur->params, steps->blur, taps);
  blur->first_fragment = self->fragments->len;
  g_snprintf (blur->launch.kernel, sizeof blur->launch.kernel, "fused_%s",
      conv_strip_name_form (
          piece, CONV_STRIP_COUNT_FORMS (CONV_STRIP_USUAL_FORMS)));
  return try_blocks (blur, piece, 2, most_bytes) ||
      try_blocks (blur, piece, 1, most_bytes);
}

static gboolean
fit_taps (const ConvSteps *steps, ConvFusedTaps *taps, const gchar **reason)
{
  const ConvCoding *out = &steps->plan->out.components[0].coding;

  if (!steps->blur && !steps->kernel)
    return conv_decline (reason, "it needs a filter");
  if (steps->op->features & CONV_FEATURE_ALPHA_WEIGHTS && out->max > G_MAXUINT8)
    return conv_decline (reason, "it weights by alpha only at 8 bits");
  if (steps->blur &&
      conv_extent_radius (conv_filter_extent (steps->blur)) >
          CONV_FUSED_MAX_RADIUS)
    return conv_decline (reason,
        "it takes a radius of up to " G_STRINGIFY (CONV_FUSED_MAX_RADIUS));
  return conv_fused_fit (steps, taps) ||
      conv_decline (reason, "two halves would not be accurate enough");
}

static gboolean
accept (ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  State *self = (State *) state;
  const Blur *blur = &self->blurs[self->parent.n_pieces];
  ConvSteps steps;
  ConvFusedTaps taps;

  if (op->n_computed == 0)
    return conv_strip_accept_constants (&self->parent, op, reason);
  if (!conv_strip_find_steps (&self->parent, op, &steps, reason) ||
      !fit_taps (&steps, &taps, reason))
    return FALSE;
  if (!describe (self, &steps, &taps))
    return conv_decline (reason, "its rows would not fit in shared memory");
  conv_strip_add_piece (&self->parent, &steps);
  for (gint i = 0; steps.blur && i < count_axes (steps.blur); i++)
    add_fragments (
        self->fragments, i == 0 ? &taps.across : &taps.down, &blur->params);
  return TRUE;
}

static gboolean
launch (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  State *self = (State *) state;

  if (!self->is_uploaded)
    self->is_uploaded = self->fragments->len == 0 ||
        conv_cuda_upload_send (&self->upload, state->device,
            self->fragments->data, self->fragments->len * sizeof (ConvFragment),
            error);
  if (!self->is_uploaded || !conv_strip_bind (&self->parent, job, error))
    return FALSE;
  for (gint i = 0; i < self->parent.n_pieces; i++) {
    Blur *blur = &self->blurs[i];
    ConvFusedParams *params = &blur->params;

    params->fragments =
        (const ConvFragment *) (gpointer) self->upload.buffer.data +
        blur->first_fragment;
    if (!conv_strip_launch (&self->parent, i, MAX (params->bands - 1, 0), job,
            blur->launch, &params->walk, error))
      return FALSE;
  }
  return TRUE;
}

static void
free_state (ConvCudaState *state)
{
  conv_strip_free (state);
  conv_cuda_upload_clear (&((State *) state)->upload, state->device);
  g_clear_pointer (&((State *) state)->fragments, g_array_unref);
}

const ConvCudaPath conv_cuda_path_fused_mma = {
  .parent = {
    .name = "fused_mma",
    .handles = CONV_STRIP_FEATURES,
    .weighs_cheaply = CONV_WEIGHT_ALPHA,
  },
  .images = conv_fused_mma_images,
  .state_size = sizeof (State),
  .alignment = CONV_STRIP_ALIGNMENTS,
  .follows_mask = TRUE,
  .accept = accept,
  .launch = launch,
  .reset = reset,
  .free = free_state,
};
