/* SPDX-License-Identifier: MIT */

/* A color step, weights, a blur and a small kernel in one pass, with the blur
 * on the tensor cores. */

#include "core/precision/fused.h"
#include "cuda/paths/fused_mma/params.h"
#include "cuda/strip/batch.h"

G_STATIC_ASSERT (sizeof (ConvFusedParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const unsigned long long conv_fused_mma_fatbin[];

typedef struct {
  ConvFusedParams params;
  ConvCudaLaunch launch; /* without a grid */
  guint first_fragment;
} Blur;

typedef struct {
  ConvStripState parent;
  Blur blurs[CONV_STRIP_PLAN_PIECES]; /* by the pieces */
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
  return conv_filter_has_equal_axes (blur) &&
          conv_taps_first_offset (blur->across) ==
              conv_taps_first_offset (blur->down)
      ? 1
      : 2;
}

static void
describe_blur (
    ConvFusedParams *params, const ConvFilter *blur, const ConvFusedTaps *taps)
{
  const gint radius = blur ? conv_extent_radius (conv_filter_extent (blur)) : 0;

  params->bands =
      blur ? 1 + conv_divide_up (MAX (radius, 1), conv_fused_halo (2)) : 0;
  params->parts = MAX (taps->parts, 1);
  params->value_parts = taps->has_exact_values ? 1 : params->parts;
  params->n_fragments =
      blur ? count_axes (blur) * params->parts * params->bands : 0;
  params->row_gain = (gfloat) taps->across.correction;
}

/* Two threads take each column. Alpha that is kept has no part in a blur. */
static gboolean
can_share_maps (const ConvStripSource *source, gint bands)
{
  return source->n_terms >= 3 && !source->has_region &&
      source->terms[0].is_blurred &&
      source->terms[source->n_terms - 3].kind == CONV_TERM_MIX &&
      2 * conv_fused_columns (bands) <= CONV_STRIP_WIDTH * source->n_terms;
}

static void
lay_out (Blur *blur, ConvStripPiece *piece)
{
  ConvFusedParams *params = &blur->params;
  const gint terms = params->bands > 0 ? piece->source.n_terms : 0;
  const gint fragment = sizeof (ConvFragment);

  conv_strip_piece_lay_out (
      piece, conv_fused_columns (params->bands), CONV_STRIP_STEP);
  params->has_rgby = can_share_maps (&piece->source, params->bands);
  params->tile = piece->path_memory + fragment * params->n_fragments;
  params->column_fragments =
      params->tile - fragment * params->parts * params->bands;
  params->halves = params->tile + (terms > 0 ? piece->tile_bytes : 0);
  params->history = params->halves +
      terms * params->ring_steps *
          conv_fused_halves_bytes (params->bands, params->value_parts);
  blur->launch.shared_bytes = params->history +
      terms * conv_fused_history_bytes (params->bands, params->parts);
  blur->launch.threads = CONV_STRIP_WIDTH * piece->source.n_terms;
}

/* Of those that registers leave room for, which is two of three teams. */
static gint
count_blocks (const Blur *blur, gint most_bytes)
{
  const gint teams = blur->launch.threads / CONV_STRIP_WIDTH;

  return MIN (most_bytes / blur->launch.shared_bytes,
      conv_divide_up (CONV_FUSED_MAX_TERMS, teams));
}

static void
name_kernel (Blur *blur, const ConvStripSource *source, gint most_bytes)
{
  const gboolean is_three =
      source->n_terms == 3 && count_blocks (blur, most_bytes) > 1;
  const gchar *several = is_three ? "three" : "terms";

  g_snprintf (blur->launch.kernel, sizeof blur->launch.kernel,
      "fused_%s%s_parts%d", source->n_terms > 1 ? several : "term",
      source->has_map ? "_maps" : "", blur->params.parts);
}

/* Keeping the halves spares reading and mapping the source again. That is worth
 * a quarter of the resident blocks. */
static void
choose_source (Blur *blur, ConvStripPiece *piece, const ConvSteps *steps,
    const ConvFusedTaps *taps, gint most_bytes)
{
  Blur with_ring;
  ConvStripPiece without_source;

  blur->params.ring_steps = 1;
  lay_out (blur, piece);
  if (!piece->uses_source || !taps->holds_source ||
      steps->blurred != (1U << steps->op->n_computed) - 1)
    return;
  with_ring = *blur;
  without_source = *piece;
  with_ring.params.ring_steps += blur->params.bands / 2;
  without_source.uses_source = FALSE;
  lay_out (&with_ring, &without_source);
  if (4 * count_blocks (&with_ring, most_bytes) >=
      MAX (3 * count_blocks (blur, most_bytes), 1)) {
    *blur = with_ring;
    *piece = without_source;
  }
}

/* Describes pieces of that many computed channels each, of which the last also
 * has the constants. Returns their number, or 0 if one does not fit. */
static gint
try_pieces (State *self, const ConvSteps *steps, const ConvFusedTaps *taps,
    gint channels)
{
  const gint count = conv_divide_up (steps->op->n_computed, channels);
  ConvStripWish wish = conv_strip_wish (&self->parent, steps);
  guint left = wish.channels;

  wish.has_ties = !steps->blur || taps->has_exact_taps;
  wish.alpha_floor = CONV_FUSED_ALPHA_FLOOR;
  wish.blur_scale =
      taps->across.scale * taps->down.scale * taps->down.correction;
  for (gint i = 0; i < count; i++) {
    ConvStripHostPiece *piece = &self->parent.pieces[self->parent.n_pieces + i];
    Blur *blur = &self->blurs[self->parent.n_pieces + i];

    wish.channels =
        i < count - 1 ? left & ((1U << channels * (i + 1)) - 1) : left;
    left &= ~wish.channels;
    conv_strip_piece_describe (piece, steps, &wish);
    describe_blur (&blur->params, steps->blur, taps);
    choose_source (blur, &piece->params, steps, taps,
        self->parent.parent.device->max_shared_bytes);
    name_kernel (blur, &piece->params.source,
        self->parent.parent.device->max_shared_bytes);
    blur->first_fragment = self->fragments->len;
    if (piece->params.source.n_terms > CONV_FUSED_MAX_TERMS ||
        blur->launch.shared_bytes >
            self->parent.parent.device->max_shared_bytes)
      return 0;
  }
  return count;
}

static gboolean
fit_taps (const ConvSteps *steps, ConvFusedTaps *taps, const gchar **reason)
{
  const ConvCoding *out = &steps->plan->out.components[0].coding;

  if (!steps->blur && !steps->kernel)
    return conv_decline (reason, "it needs a filter");
  if (steps->op->features & CONV_FEATURE_ALPHA_WEIGHTS && out->max > G_MAXUINT8)
    return conv_decline (reason, "it weights by alpha only at 8 bits");
  if (!steps->blur)
    return TRUE;
  if (conv_extent_radius (conv_filter_extent (steps->blur)) >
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
  const Blur *first = &self->blurs[self->parent.n_pieces];
  ConvSteps steps;
  ConvFusedTaps taps = { 0 };
  gint count = 0;

  if (op->n_computed == 0)
    return conv_strip_accept_constants (&self->parent, op, reason);
  if (!conv_strip_find_steps (&self->parent, op, &steps, reason) ||
      !fit_taps (&steps, &taps, reason))
    return FALSE;
  for (gint channels = CONV_MAX_CHANNELS; count == 0 && channels > 0;
      channels /= 2)
    count = try_pieces (self, &steps, &taps, channels);
  if (count == 0)
    return conv_decline (reason, "its rows would not fit in shared memory");
  conv_strip_add_pieces (&self->parent, count, &steps);
  for (gint i = 0; steps.blur && i < count_axes (steps.blur); i++)
    add_fragments (
        self->fragments, i == 0 ? &taps.across : &taps.down, &first->params);
  return TRUE;
}

static gboolean
launch_piece (State *self, gint index, const ConvCudaJob *job,
    gboolean *follows, GError **error)
{
  Blur *blur = &self->blurs[index];
  ConvFusedParams *params = &blur->params;
  const gboolean has_kernel =
      self->parent.pieces[index].params.kernel_radius > 0;
  const ConvStripPace pace = { MAX (params->bands - 1, 0) + has_kernel, 1,
    G_MAXINT16 };

  params->fragments =
      (const ConvFragment *) (gpointer) self->upload.buffer.data +
      blur->first_fragment;
  return conv_strip_size_walk (&self->parent, index, pace, job, &params->walk,
             &blur->launch, error) &&
      conv_strip_launch_walk (
          &self->parent, &blur->launch, &params->walk, follows, error);
}

static gboolean
launch (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  State *self = (State *) state;
  gboolean follows = FALSE;

  if (!self->is_uploaded)
    self->is_uploaded = self->fragments->len == 0 ||
        conv_cuda_upload_send (&self->upload, state->device,
            self->fragments->data, self->fragments->len * sizeof (ConvFragment),
            error);
  if (!self->is_uploaded || !conv_strip_bind (&self->parent, job, error))
    return FALSE;
  for (gint i = 0; i < self->parent.n_pieces; i++) {
    if (!launch_piece (self, i, job, &follows, error))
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
    .needs = CONV_HARDWARE_TENSOR_CORES,
    .handles = CONV_STRIP_FEATURES,
    .weighs_cheaply = CONV_WEIGHT_ALPHA,
  },
  .fatbin = conv_fused_mma_fatbin,
  .state_size = sizeof (State),
  .alignment = { CONV_STRIP_ALIGNMENT, CONV_STRIP_ALIGNMENT },
  .follows_mask = TRUE,
  .accept = accept,
  .launch = launch,
  .reset = reset,
  .free = free_state,
};
