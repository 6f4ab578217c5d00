/* SPDX-License-Identifier: MIT */

#include "tests/support/effect.h"

#include <math.h>

static const Kernel no_kernel = { .anchor_x = -1,
  .anchor_y = -1,
  .shape = "same",
  .response = "linear",
  .gain = 1 };

Effect
blur_with_sigma (gdouble sigma)
{
  return (Effect) {
    .sigma = sigma,
    .sigma_y = -1,
    .radius = -1,
    .amount = 1,
    .border = "replicate",
    .alpha_mode = "blur",
  };
}

Effect
effect_named (const gchar *region_effect)
{
  Effect effect = blur_by_default (0);

  effect.region_effect = region_effect;
  effect.cells = 4;
  effect.fill_color = 0xff000000;
  return effect;
}

Effect
blur_by_default (gdouble sigma)
{
  Effect effect = blur_with_sigma (sigma);

  effect.alpha_mode = "auto";
  return effect;
}

Effect
effect_with_kernel (const Kernel *kernel)
{
  Effect effect = blur_with_sigma (0);

  effect.kernel = kernel;
  return effect;
}

Effect
effect_with_color (const gchar *color)
{
  Effect effect = blur_with_sigma (0);

  effect.color = color;
  effect.threshold = 0.1;
  return effect;
}

const Kernel *
effect_kernel (const Effect *effect)
{
  return effect->kernel ? effect->kernel : &no_kernel;
}

gboolean
effect_blurs (const Effect *effect)
{
  return (effect->sigma != 0 || effect->sigma_y > 0) && effect->radius != 0 &&
      effect->amount != 0;
}

static gboolean
kernel_averages (const Kernel *kernel)
{
  const gdouble divisor = kernel_divisor (kernel);
  gdouble sum = 0;

  for (gint i = 0; i < kernel->columns * kernel->rows; i++) {
    const gdouble tap =
        kernel_tap (kernel, i % kernel->columns, i / kernel->columns) / divisor;

    if (tap < 0)
      return FALSE;
    sum += tap;
  }
  return fabs (sum - 1) <= 1e-6;
}

gboolean
effect_smooths (const Effect *effect)
{
  const Kernel *kernel = effect_kernel (effect);

  if (effect->sigma < 0 || effect->amount > 1 ||
      !g_str_equal (kernel->response, "linear"))
    return FALSE;
  return kernel->columns > 0 ? kernel_averages (kernel) : effect_blurs (effect);
}

gchar *
effect_describe (const Effect *effect)
{
  const Kernel *kernel = effect_kernel (effect);
  const Boxes *boxes = effect->boxes;

  return g_strdup_printf (
      "color=%s color-threshold=%g format=%s "
      "sigma=%g sigma-y=%g radius=%d amount=%g border=%s alpha-mode=%s, %s %dx%d "
      "normalize=%d correlate=%d anchor=%d,%d shape=%s response=%s gain=%g bias=%g, "
      "region=%s region-feather=%d region-effect=%s region-cells=%d, %u %s, %u polygons, a mask of %dx%d",
      effect->color ? effect->color : "none", effect->threshold,
      effect->format ? effect->format : "any", effect->sigma, effect->sigma_y,
      effect->radius, effect->amount, effect->border, effect->alpha_mode,
      kernel->across ? "axes" : "matrix", kernel->columns, kernel->rows,
      kernel->normalize, kernel->correlate, kernel->anchor_x, kernel->anchor_y,
      kernel->shape, kernel->response, kernel->gain, kernel->bias,
      boxes ? boxes->region : "frame", boxes ? boxes->feather : 0,
      effect->region_effect ? effect->region_effect : "filter", effect->cells,
      boxes ? boxes->list->len : 0,
      boxes && boxes->are_ellipses ? "ellipses" : "boxes",
      boxes ? boxes->polygons->len : 0, boxes ? boxes->matte.width : 0,
      boxes ? boxes->matte.height : 0);
}

Kernel *
kernel_new (gint columns, gint rows, const gdouble *taps)
{
  Kernel *kernel = g_memdup2 (&no_kernel, sizeof no_kernel);
  const gsize bytes = sizeof (gdouble) * columns * rows;

  kernel->columns = columns;
  kernel->rows = rows;
  kernel->taps = taps ? g_memdup2 (taps, bytes) : g_malloc0 (bytes);
  return kernel;
}

static gdouble *
noise_taps (gint count, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  gdouble *taps = g_new0 (gdouble, count);
  gdouble excess = -count;

  for (gint i = 0; i < count; i++) {
    taps[i] = g_rand_double_range (rand, -1, 3);
    excess += taps[i];
  }
  for (gint i = 0; i < count; i++)
    taps[i] = (taps[i] - excess / count) / count;
  return taps;
}

Kernel *
kernel_new_noise (gint columns, gint rows)
{
  g_autofree gdouble *taps = noise_taps (columns * rows, 257 * columns + rows);

  return kernel_new (columns, rows, taps);
}

Kernel *
kernel_new_noise_axes (gint columns, gint rows)
{
  Kernel *kernel = kernel_new (0, 0, NULL);

  kernel->columns = columns;
  kernel->rows = rows;
  kernel->across = noise_taps (columns, 257 * columns + rows);
  kernel->down = noise_taps (rows, 257 * columns + rows + 1);
  return kernel;
}

Kernel *
kernel_new_box (gint side)
{
  Kernel *kernel = kernel_new (side, side, NULL);

  for (gint i = 0; i < side * side; i++)
    kernel->taps[i] = 1;
  kernel->normalize = TRUE;
  return kernel;
}

Kernel *
kernel_new_disk (gint radius)
{
  const gint side = 2 * radius + 1;
  Kernel *kernel = kernel_new_box (side);

  for (gint i = 0; i < side * side; i++) {
    const gint x = i % side - radius;
    const gint y = i / side - radius;

    kernel->taps[i] = x * x + y * y <= radius * radius;
  }
  return kernel;
}

Kernel *
kernel_multiply_out (Kernel *kernel)
{
  gdouble *taps = g_new0 (gdouble, (gsize) kernel->columns * kernel->rows);

  for (gint i = 0; i < kernel->columns * kernel->rows; i++)
    taps[i] = kernel_tap (kernel, i % kernel->columns, i / kernel->columns);
  kernel->taps = taps;
  g_clear_pointer (&kernel->across, g_free);
  g_clear_pointer (&kernel->down, g_free);
  return kernel;
}

void
kernel_free (Kernel *kernel)
{
  g_free (kernel->taps);
  g_free (kernel->across);
  g_free (kernel->down);
  g_free (kernel);
}

gdouble
kernel_tap (const Kernel *kernel, gint x, gint y)
{
  return kernel->taps ? kernel->taps[y * kernel->columns + x]
                      : kernel->across[x] * kernel->down[y];
}

gdouble
kernel_divisor (const Kernel *kernel)
{
  gdouble sum = 0;
  gdouble magnitudes = 0;

  for (gint i = 0; i < kernel->columns * kernel->rows; i++) {
    const gdouble tap =
        kernel_tap (kernel, i % kernel->columns, i / kernel->columns);

    sum += tap;
    magnitudes += fabs (tap);
  }
  return kernel->normalize && fabs (sum) > 1e-6 * magnitudes ? sum : 1;
}

gint
kernel_output_length (const Kernel *kernel, gint length, gint taps)
{
  if (taps == 0 || g_str_equal (kernel->shape, "same"))
    return length;
  return g_str_equal (kernel->shape, "full") ? length + taps - 1
                                             : length - taps + 1;
}

gchar *
taps_to_text (const gdouble *taps, gint columns, gint rows)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  if (!taps)
    return NULL;

  GString *text = g_string_new ("[");

  for (gint i = 0; i < columns * rows; i++) {
    g_string_append (text, g_ascii_dtostr (number, sizeof number, taps[i]));
    g_string_append_c (text, (i + 1) % columns == 0 ? ';' : ' ');
  }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}
