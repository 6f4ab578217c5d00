/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvholds.h"

#include <string.h>

#include "gst/gstcudaconvframe.h"
#include "gst/gstcudaconvnvds.h"

/* For frames without timestamps, in caps without a frame rate. */
#define DEFAULT_FRAME_RATE 30

/* A longer step backwards in time means that the clock has restarted. */
#define MAX_DISORDER ((GstClockTimeDiff) GST_SECOND)

/* Sources come and go. Beyond these, the one that has been silent for longest
 * is forgotten. */
#define MAX_SOURCES 4096

typedef struct {
  gboolean is_known;
  GstClockTimeDiff time;
} Moment;

typedef struct GstCudaConvHeldSource {
  GstCudaConvSourceId id; /* first, so that it serves to look one up */
  ConvHold hold;
  Moment own_time, running_time; /* of its last frame */
  guint64 last_frame;            /* among those of all sources */
} Source;

static guint
source_hash (gconstpointer data)
{
  const GstCudaConvSourceId *id = data;

  return (id->pad_index * 31 + id->source_id) * 31 + id->surface_index;
}

static gboolean
sources_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (GstCudaConvSourceId)) == 0;
}

static void
source_free (gpointer source)
{
  conv_hold_clear (&((Source *) source)->hold);
  g_free (source);
}

static void
forget_oldest (GHashTable *sources)
{
  const Source *oldest = NULL;
  gpointer source = NULL;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, sources);
  while (g_hash_table_iter_next (&iter, &source, NULL)) {
    if (!oldest || ((Source *) source)->last_frame < oldest->last_frame)
      oldest = source;
  }
  g_hash_table_remove (sources, oldest);
}

static Source *
find_source (GstCudaConvHolds *holds, GstCudaConvSourceId id)
{
  if (!holds->sources)
    holds->sources =
        g_hash_table_new_full (source_hash, sources_equal, source_free, NULL);

  Source *source = g_hash_table_lookup (holds->sources, &id);

  if (source)
    return source;
  if (g_hash_table_size (holds->sources) == MAX_SOURCES)
    forget_oldest (holds->sources);
  source = g_new0 (Source, 1);
  source->id = id;
  g_hash_table_add (holds->sources, source);
  return source;
}

/* A tiled picture is one source, whichever of its tiles are new. So a lone
 * frame goes on from the last one if it is such a picture, or names no source.
 */
static Source *
choose_source (
    GstCudaConvHolds *holds, GstCudaConvFrameRef frame, GstCudaConvSource named)
{
  const gboolean is_lone = frame.count == 1;

  holds->is_tiled = is_lone && (holds->is_tiled || named.n_named > 1);
  if (!holds->last || !(holds->is_tiled || (is_lone && named.n_named == 0)))
    holds->last = find_source (holds, named.id);
  return holds->last;
}

/* The sign is 0 if the time is unknown. */
static Moment
make_moment (gint sign, guint64 distance)
{
  return (Moment) { sign != 0,
    sign * (GstClockTimeDiff) MIN (distance, G_MAXINT64 / 2) };
}

/* It is negative for a frame that starts before the segment. */
static Moment
find_running_time (const GstSegment *segment, GstBuffer *buffer)
{
  guint64 distance = 0;

  if (segment->format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID (buffer))
    return (Moment) { 0 };

  const gint sign = gst_segment_to_running_time_full (
      segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer), &distance);

  return make_moment (sign, distance);
}

static GstClockTime
frame_duration (const GstVideoInfo *info)
{
  return info->fps_n > 0
      ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
      : GST_SECOND / DEFAULT_FRAME_RATE;
}

/* Returns the time since the last frame, or `guess` if that is unknown. A jump
 * backwards counts as no time, so that held boxes neither end at it nor stay
 * until the old time comes again. */
static GstClockTime
advance_clock (Moment *clock, Moment now, GstClockTime guess)
{
  const Moment before = *clock;
  const GstClockTimeDiff elapsed = now.time - before.time;

  *clock = now;
  if (!before.is_known || !now.is_known)
    return guess;
  /* Frames out of order must not count the same time twice. */
  if (elapsed < 0 && elapsed >= -MAX_DISORDER)
    *clock = before;
  return MAX (elapsed, 0);
}

/* A source's own timestamps count first, since the sources of a batch need not
 * keep pace with it. */
const ConvHold *
gst_cuda_conv_holds_update (GstCudaConvHolds *holds, GstVideoFilter *filter,
    GstCudaConvFrameRef frame, const GArray *detections, guint64 limit)
{
  const GstCudaConvSource named = gst_cuda_conv_nvds_find_source (frame);
  Source *source = choose_source (holds, frame, named);
  const gboolean has_own_time =
      !holds->is_tiled && GST_CLOCK_TIME_IS_VALID (named.time);
  const GstClockTime by_buffer = advance_clock (&source->running_time,
      find_running_time (&GST_BASE_TRANSFORM (filter)->segment, frame.buffer),
      frame_duration (&filter->in_info));
  const ConvHoldFrame next = {
    .detections = detections,
    .size = gst_cuda_conv_info_size (&filter->in_info),
    .elapsed = advance_clock (
        &source->own_time, make_moment (has_own_time, named.time), by_buffer),
  };

  source->last_frame = holds->n_frames++;
  conv_hold_update (&source->hold, &next, limit);
  return &source->hold;
}

void
gst_cuda_conv_holds_clear (GstCudaConvHolds *holds)
{
  g_clear_pointer (&holds->sources, g_hash_table_unref);
  holds->last = NULL;
}
