/* SPDX-License-Identifier: MIT */

#include "tests/support/exact.h"

#include <math.h>

/* Taps for the offsets -radius..radius of one axis. */
typedef struct {
  gint radius;
  gdouble *taps;
  gint *sources; /* from position -radius on: a position, or -1 for black */
} Axis;

struct Blurred {
  Signals signals;
  Component in; /* for its size */
  gdouble amount;
  Axis across, down;
  gdouble **inputs, **rows;
};

struct Convolved {
  Blurred *source;
  const gchar *border;
  gint width;
  gint radius_x, radius_y;
  gdouble *taps; /* for the offsets -radius..radius on both axes */
  gint *sources; /* as in Axis */
  gdouble *line, *row;
};

/* Steps back into the picture, one reflection or period at a time. */
gint
exact_find_source (const gchar *border, gint position, gint length)
{
  const gint last = length - 1;

  while (position < 0 || position > last) {
    if (g_str_equal (border, "zero"))
      return -1;
    if (g_str_equal (border, "replicate") || length == 1)
      position = CLAMP (position, 0, last);
    else if (g_str_equal (border, "wrap"))
      position += position < 0 ? length : -length;
    else if (g_str_equal (border, "mirror"))
      position = position < 0 ? -position : 2 * last - position;
    else
      position = position < 0 ? -1 - position : 2 * last + 1 - position;
  }
  return position;
}

static gint *
list_sources (const gchar *border, gint radius, gint outputs, gint length)
{
  gint *sources = g_new0 (gint, outputs + 2 * radius);

  for (gint i = 0; i < outputs + 2 * radius; i++)
    sources[i] = exact_find_source (border, i - radius, length);
  return sources;
}

/* Each half of a tap's weight goes to one of these. They are the same offset
 * except on an axis of half the size. */
static gint
fold (gint offset, gint shift, gboolean upper)
{
  return (gint) (upper ? ceil (ldexp (offset, -shift))
                       : floor (ldexp (offset, -shift)));
}

/* The same for each quarter, on an axis that may be halved twice. */
static gint
fold_twice (gint offset, gint shift, gint field_shift, gint quarter)
{
  return fold (fold (offset, shift, quarter % 2), field_shift, quarter / 2);
}

static Axis
axis_new (const Effect *effect, gdouble sigma, gint length, gint shift,
    gint field_shift)
{
  const gint asked = effect->radius < 0
      ? (gint) ceil ((sigma > 16 ? 5 : 3) * sigma)
      : effect->radius;
  const gint radius = sigma == 0 ? 0 : asked;
  Axis axis = {
    .radius = radius,
    .taps = g_new0 (gdouble, 2 * radius + 1),
    .sources = list_sources (effect->border, radius, length, length),
  };
  gdouble sum = 0;

  for (gint t = -radius; t <= radius; t++) {
    const gdouble tap = t == 0 ? 1 : exp (-0.5 * pow (t / sigma, 2));

    for (gint i = 0; i < 4; i++)
      axis.taps[radius + fold_twice (t, shift, field_shift, i)] += tap / 4;
    sum += tap;
  }
  for (gint i = 0; i <= 2 * radius; i++)
    axis.taps[i] /= sum;
  return axis;
}

Blurred *
blurred_new (const Effect *effect, const Signals *signals)
{
  const Component *in = &signals->parts[0];
  const gdouble sigma = fabs (effect->sigma);
  const Blurred blurred = {
    .in = *in,
    .signals = *signals,
    .amount = effect->sigma < 0 ? -effect->amount : effect->amount,
    .across = axis_new (effect, sigma, in->width, in->x_shift, 0),
    .down = axis_new (effect, effect->sigma_y < 0 ? sigma : effect->sigma_y,
        in->height, in->y_shift, in->field_shift),
    .inputs = g_new0 (gdouble *, in->height),
    .rows = g_new0 (gdouble *, in->height),
  };

  return g_memdup2 (&blurred, sizeof blurred);
}

void
blurred_free (Blurred *blurred)
{
  for (gint y = 0; y < blurred->in.height; y++) {
    g_free (blurred->inputs[y]);
    g_free (blurred->rows[y]);
  }
  g_free (blurred->inputs);
  g_free (blurred->rows);
  g_free (blurred->across.taps);
  g_free (blurred->across.sources);
  g_free (blurred->down.taps);
  g_free (blurred->down.sources);
  g_free (blurred);
}

static void
add_signals (const Blurred *blurred, gint y, gdouble weight, gdouble *sums)
{
  const gint width = blurred->in.width;

  if (!blurred->inputs[y]) {
    blurred->inputs[y] = g_new0 (gdouble, width);
    signals_read_row (&blurred->signals, y, blurred->inputs[y]);
  }
  for (gint x = 0; x < width; x++)
    sums[x] += weight * blurred->inputs[y][x];
}

static const gdouble *
blurred_row (Blurred *blurred, gint y)
{
  const Axis *across = &blurred->across;
  const Axis *down = &blurred->down;
  const gint width = blurred->in.width;

  if (blurred->rows[y])
    return blurred->rows[y];

  g_autofree gdouble *line = g_new0 (gdouble, width);
  gdouble *row = blurred->rows[y] = g_new0 (gdouble, width);

  for (gint i = 0; i <= 2 * down->radius; i++) {
    if (down->sources[y + i] >= 0)
      add_signals (blurred, down->sources[y + i], down->taps[i], line);
  }
  add_signals (blurred, y, 1, row);
  for (gint x = 0; x < width; x++) {
    gdouble sum = 0;

    for (gint i = 0; i <= 2 * across->radius; i++) {
      if (across->sources[x + i] >= 0)
        sum += across->taps[i] * line[across->sources[x + i]];
    }
    row[x] += blurred->amount * (sum - row[x]);
  }
  return row;
}

/* The manual's table: the offset that tap k of n reads. */
static gint
tap_offset (const Kernel *kernel, gint k, gint n, gint anchor)
{
  const gint a = anchor < 0 ? n / 2 : anchor;

  if (g_str_equal (kernel->shape, "full"))
    return kernel->correlate ? k - (n - 1) : -k;
  if (g_str_equal (kernel->shape, "valid"))
    return kernel->correlate ? k : n - 1 - k;
  return kernel->correlate ? k - a : a - k;
}

static void
add_tap (Convolved *convolved, gint x, gint y, gdouble weight)
{
  const Component *in = &convolved->source->in;

  for (gint i = 0; i < 8; i++) {
    const gint column = convolved->radius_x + fold (x, in->x_shift, i % 2);
    const gint row = convolved->radius_y +
        fold_twice (y, in->y_shift, in->field_shift, i / 2);

    convolved->taps[row * (2 * convolved->radius_x + 1) + column] += weight / 8;
  }
}

static void
add_kernel (Convolved *convolved, const Kernel *kernel, gboolean transposed)
{
  const gint anchor_x = transposed ? kernel->anchor_y : kernel->anchor_x;
  const gint anchor_y = transposed ? kernel->anchor_x : kernel->anchor_y;
  const gdouble divisor = kernel_divisor (kernel);

  for (gint y = 0; y < kernel->rows; y++) {
    for (gint x = 0; x < kernel->columns; x++) {
      add_tap (convolved, tap_offset (kernel, x, kernel->columns, anchor_x),
          tap_offset (kernel, y, kernel->rows, anchor_y),
          (transposed ? kernel_tap (kernel, y, x) : kernel_tap (kernel, x, y)) /
              divisor);
    }
  }
}

Convolved *
convolved_new (const Effect *effect, Blurred *source, KernelUse use, gint width)
{
  const Kernel *kernel = effect_kernel (effect);
  Convolved *convolved = g_new0 (Convolved, 1);
  const gint columns = 2 * kernel->columns + 1;

  *convolved = (Convolved) {
    .source = source,
    .border = use == KEEP_FROM_KERNEL ? "replicate" : effect->border,
    .width = width,
    .radius_x = kernel->columns,
    .radius_y = kernel->rows,
    .taps = g_new0 (gdouble, (gsize) columns * (2 * kernel->rows + 1)),
    .line = g_new0 (gdouble, width + columns),
    .row = g_new0 (gdouble, width),
  };
  convolved->sources = list_sources (
      convolved->border, kernel->columns, width, source->in.width);

  if (kernel->columns > 0 && use != KEEP_FROM_KERNEL) {
    add_kernel (convolved, kernel, use == USE_TRANSPOSED_KERNEL);
  } else if (kernel->columns == 0 || g_str_equal (kernel->shape, "same")) {
    add_tap (convolved, 0, 0, 1);
  } else {
    add_tap (convolved,
        tap_offset (kernel, kernel->columns / 2, kernel->columns, -1),
        tap_offset (kernel, kernel->rows / 2, kernel->rows, -1), 1);
  }
  return convolved;
}

void
convolved_free (Convolved *convolved)
{
  g_free (convolved->taps);
  g_free (convolved->sources);
  g_free (convolved->line);
  g_free (convolved->row);
  g_free (convolved);
}

/* Adds one row of taps, on the input's row `y`. */
static void
add_tap_row (const Convolved *convolved, const gdouble *taps, gint y)
{
  const gint columns = 2 * convolved->radius_x + 1;
  const gint width = convolved->width;
  gdouble *restrict line = convolved->line;
  gdouble *restrict row = convolved->row;
  const gdouble *signals = NULL;

  for (gint i = 0; i < columns; i++) {
    const gdouble tap = taps[i];

    if (tap != 0 && !signals) {
      signals = blurred_row (convolved->source, y);
      for (gint x = 0; x < width + columns - 1; x++)
        line[x] =
            convolved->sources[x] < 0 ? 0 : signals[convolved->sources[x]];
    }
    for (gint x = 0; tap != 0 && x < width; x++)
      row[x] += tap * line[x + i];
  }
}

const gdouble *
convolved_row (Convolved *convolved, gint y)
{
  const gsize columns = 2 * convolved->radius_x + 1;

  for (gint x = 0; x < convolved->width; x++)
    convolved->row[x] = 0;
  for (gint j = 0; j <= 2 * convolved->radius_y; j++) {
    const gint source = exact_find_source (convolved->border,
        y + j - convolved->radius_y, convolved->source->in.height);

    if (source >= 0)
      add_tap_row (convolved, convolved->taps + j * columns, source);
  }
  return convolved->row;
}
