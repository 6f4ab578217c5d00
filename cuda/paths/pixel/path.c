/* SPDX-License-Identifier: MIT */

/* The paths for any format and color step, in float32. Reading,
 * the color step, at most one filter, and writing are one kernel. */

#include "cuda/common/segments.h"
#include "cuda/paths/pixel/formats.h"
#include "cuda/paths/pixel/terms.h"

G_STATIC_ASSERT (sizeof (ConvPixelParams) <= CONV_CUDA_MAX_PARAM_BYTES);

extern const ConvCudaImage conv_pixel_pointwise_images[];
extern const ConvCudaImage conv_pixel_filter_images[];

typedef struct {
  ConvCudaLaunch launch;  /* without a grid */
  ConvPixelParams params; /* a pointwise kernel takes only their ends */
  gint resident_blocks;   /* on the whole GPU; 0 before the first frame */
} Launch;

typedef struct {
  ConvCudaState parent;
  Launch launches[CONV_MAX_OPERATIONS]; /* by the accepted operations */
} State;

/* The borders of the channels that read more than their own pixel, as bits. */
static guint
find_borders (const ConvOperation *op)
{
  guint borders = 0;

  for (gint i = 0; i < op->n_computed; i++) {
    const ConvFilter *filter = &op->channels[i].filters.at[0];
    const ConvRect extent = conv_rect_union (conv_filter_extent (filter),
        conv_filter_extent (&op->channels[i].cross.at[0]));

    if (conv_extent_radius (extent) > 0 || !conv_size_equal (op->in, op->out))
      borders |= 1U << filter->border;
  }
  return borders;
}

static Launch *
start_launch (ConvCudaState *state, const ConvOperation *op, const gchar *kind)
{
  Launch *own = &((State *) state)->launches[state->n_operations];

  *own = (Launch) { .launch.threads = CONV_PIXEL_THREADS,
    .params.ends = conv_pixel_describe (state->plan, op) };
  g_snprintf (own->launch.kernel, sizeof own->launch.kernel, "%s_%s_channels%d",
      kind, conv_pixel_reader_name (&own->params.ends.source, op),
      op->n_computed);
  return own;
}

/* A single tap is just more gain. */
static gfloat
pointwise_gain (const ConvChannel *channel)
{
  const ConvResponse response = channel->finish.response;
  const gdouble tap = conv_filter_flat_gain (&channel->filters.at[0]);

  if (response == CONV_RESPONSE_MAGNITUDE)
    return (gfloat) hypot (tap, conv_filter_flat_gain (&channel->cross.at[0]));
  return (gfloat) (response == CONV_RESPONSE_LINEAR ? tap : fabs (tap));
}

static gboolean
accept_pointwise (
    ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  if (find_borders (op) != 0)
    return conv_decline (reason, "it cannot filter");

  ConvPixelTarget *target =
      &start_launch (state, op, "pointwise")->params.ends.target;

  for (gint i = 0; i < op->n_computed; i++)
    target->finishes[i].gain *= pointwise_gain (&op->channels[i]);
  return TRUE;
}

static gboolean
accept_filter (
    ConvCudaState *state, const ConvOperation *op, const gchar **reason)
{
  const guint borders = find_borders (op);

  if (borders == 0)
    return conv_decline (reason, "it needs a filter");
  /* All channels are read together. */
  if (conv_rest_of (borders) != 0)
    return conv_decline (reason, "it needs the same border in each channel");

  Launch *own = start_launch (state, op, "filter");

  own->params.border = conv_first_of (borders);
  if (!conv_pixel_lay_out_terms (
          &own->params, op, &own->launch.shared_bytes, reason))
    return FALSE;
  if (own->launch.shared_bytes > state->device->max_shared_bytes)
    return conv_decline (reason, "its rows would not fit in shared memory");
  return TRUE;
}

/* Each sizes the grid for the bound window. Rows count from its top. */
typedef gboolean (*SizeFunc) (ConvCudaState *state, gint index,
    const ConvCudaJob *job, ConvCudaLaunch *launch, GError **error);

static ConvRect
from_top (const ConvPixelParams *params)
{
  ConvRect window = params->ends.target.window;

  window.y = 0;
  return window;
}

static gboolean
size_pointwise (ConvCudaState *state, gint index, const ConvCudaJob *job,
    ConvCudaLaunch *launch, GError **error)
{
  conv_cuda_launch_include (launch,
      from_top (&((State *) state)->launches[index].params),
      (ConvSize) { CONV_POINTWISE_WIDTH, CONV_POINTWISE_ROWS });
  return TRUE;
}

/* The shortest segments with which all blocks are resident at once. */
static gint
choose_segment_rows (ConvRect window, gint resident_blocks)
{
  const gint strips =
      conv_cells_touched (window.x, window.x + window.width, CONV_PIXEL_STRIP);
  const gint segments = MAX (resident_blocks / strips, 1);

  return conv_round_up (
      conv_divide_up (window.height, segments), CONV_PIXEL_STEP);
}

/* Around boxes it lists the segments, if those come out shorter. */
static gboolean
size_filter (ConvCudaState *state, gint index, const ConvCudaJob *job,
    ConvCudaLaunch *launch, GError **error)
{
  Launch *own = &((State *) state)->launches[index];
  ConvPixelParams *params = &own->params;

  if (own->resident_blocks == 0 &&
      !conv_cuda_module_count_blocks (
          &state->module, launch, &own->resident_blocks, error))
    return FALSE;

  const gint rows =
      choose_segment_rows (from_top (params), own->resident_blocks);
  const ConvStrips plane = {
    .grid = state->operations[index]->grid,
    .strip_width = CONV_PIXEL_STRIP,
    .warm_up = params->extent.height - 1,
  };
  const ConvSegmentWish wish = {
    .mask = job->mask,
    .pixels = job->pixels,
    .planes = &plane,
    .n_planes = 1,
    .max_segments = MIN (own->resident_blocks, CONV_PIXEL_MAX_LISTED),
    .max_steps = rows / CONV_PIXEL_STEP - 1,
  };

  params->segment_rows = rows;
  params->n_listed = launch->grid[0] =
      conv_segments_list (&wish, params->listed);
  if (params->n_listed == 0)
    conv_cuda_launch_include (
        launch, from_top (params), (ConvSize) { CONV_PIXEL_STRIP, rows });
  return TRUE;
}

/* Residuals take a launch of their own, which spares the kernels a second way
 * to write. */
static gboolean
launch_residuals (ConvCudaState *state, gint index, const ConvCudaJob *job,
    const ConvCudaLaunch *launch, GError **error)
{
  ConvPixelParams params = ((State *) state)->launches[index].params;

  conv_pixel_aim_at_residuals (
      &params.ends.target, state->plan, state->operations[index], job->out);
  return conv_cuda_module_launch (&state->module, launch, &params, error);
}

static gboolean
launch_all (
    ConvCudaState *state, const ConvCudaJob *job, SizeFunc size, GError **error)
{
  for (gint i = 0; i < state->n_operations; i++) {
    Launch *own = &((State *) state)->launches[i];
    ConvCudaLaunch launch = own->launch;

    conv_pixel_bind (&own->params.ends, state->plan, state->operations[i], job);
    if (conv_rect_is_empty (own->params.ends.target.window))
      continue;
    if (!size (state, i, job, &launch, error) ||
        (state->writes_residuals &&
            !launch_residuals (state, i, job, &launch, error)) ||
        !conv_cuda_module_launch (&state->module, &launch, &own->params, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch_pointwise (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  return launch_all (state, job, size_pointwise, error);
}

static gboolean
launch_filter (ConvCudaState *state, const ConvCudaJob *job, GError **error)
{
  return launch_all (state, job, size_filter, error);
}

#define FEATURES \
  (CONV_FEATURE_CONVERSION | CONV_FEATURE_CONSTANTS | \
      CONV_FEATURE_PART_OF_PLANE | CONV_FEATURE_UNLIKE_CHANNELS | \
      CONV_FEATURE_HUGE_GAIN | CONV_FEATURE_WORDS | CONV_FEATURE_PACKED_422 | \
      CONV_FEATURE_GRAY_MIX | CONV_FEATURE_MATRIX | CONV_FEATURE_ABSOLUTE | \
      CONV_FEATURE_MAGNITUDE | CONV_FEATURE_MOVED_COPY | \
      CONV_FEATURE_RESIDUALS)

const ConvCudaPath conv_cuda_path_pixel_pointwise = {
  .parent = { .name = "pixel_pointwise", .handles = FEATURES },
  .images = conv_pixel_pointwise_images,
  .state_size = sizeof (State),
  .alignment = { CONV_PIXEL_ALIGNMENT, CONV_PIXEL_ALIGNMENT },
  .follows_mask = TRUE,
  .accept = accept_pointwise,
  .launch = launch_pointwise,
};

const ConvCudaPath conv_cuda_path_pixel_filter = {
  .parent = { .name = "pixel_filter", .handles = FEATURES },
  .images = conv_pixel_filter_images,
  .state_size = sizeof (State),
  .alignment = { CONV_PIXEL_ALIGNMENT, CONV_PIXEL_ALIGNMENT },
  .follows_mask = TRUE,
  .accept = accept_filter,
  .launch = launch_filter,
};
