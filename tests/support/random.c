/* SPDX-License-Identifier: MIT */

#include "tests/support/random.h"

#include "tests/support/suite.h"

gboolean
one_in (GRand *rand, gint times)
{
  return g_rand_int_range (rand, 0, times) == 0;
}

static gdouble
random_sigma (GRand *rand)
{
  if (one_in (rand, 10))
    return 0;
  if (one_in (rand, 6))
    return g_rand_double_range (rand, 16, 70);
  return g_rand_double_range (rand, 0.1, one_in (rand, 2) ? 3 : 16);
}

Effect
random_blur (GRand *rand)
{
  Effect blur = blur_with_sigma (random_sigma (rand));

  if (one_in (rand, 4))
    blur.sigma = -blur.sigma;
  if (one_in (rand, 3))
    blur.sigma_y = random_sigma (rand);
  if (one_in (rand, 4))
    blur.radius = g_rand_int_range (rand, 0, 49);
  if (one_in (rand, 3))
    blur.amount = g_rand_double_range (rand, 0, one_in (rand, 4) ? 16 : 3);
  if (one_in (rand, 3))
    blur.alpha_mode = "keep";
  blur.border = borders[g_rand_int_range (rand, 0, N_BORDERS)];
  return blur;
}

static gint
random_side (GRand *rand)
{
  static const gint most[] = { 3, 3, 5, 9, 18, 40 };

  return g_rand_int_range (rand, 0, most[g_rand_int_range (rand, 0, 6)]) + 1;
}

/* Small whole numbers among zeros, which may leave the outer taps empty. */
static Kernel *
random_sparse_kernel (GRand *rand, gint columns, gint rows)
{
  Kernel *kernel = kernel_new (columns, rows, NULL);

  for (gint i = g_rand_int_range (rand, 0, 6); i > 0; i--)
    kernel->taps[g_rand_int_range (rand, 0, columns * rows)] =
        g_rand_int_range (rand, -2, 4);
  return kernel;
}

static Kernel *
random_taps (GRand *rand, gint columns, gint rows)
{
  switch (g_rand_int_range (rand, 0, 6)) {
    case 0:
      return kernel_new_noise_axes (columns, rows);
    case 1:
      return kernel_multiply_out (kernel_new_noise_axes (columns, rows));
    case 2:
      return random_sparse_kernel (rand, columns, rows);
    default:
      return kernel_new_noise (columns, rows);
  }
}

Kernel *
random_kernel (GRand *rand, const GstVideoInfo *info)
{
  const gint columns = random_side (rand);
  const gint rows = one_in (rand, 2) ? columns : random_side (rand);
  const gboolean fits = columns <= info->width && rows <= info->height;
  Kernel *kernel = random_taps (rand, columns, rows);

  kernel->normalize = one_in (rand, 4);
  kernel->correlate = one_in (rand, 2);
  kernel->shape =
      shapes[g_rand_int_range (rand, 0, fits ? N_SHAPES : N_SHAPES - 1)];
  if (one_in (rand, 2)) {
    kernel->anchor_x = g_rand_int_range (rand, -1, columns);
    kernel->anchor_y = g_rand_int_range (rand, -1, rows);
  }
  if (one_in (rand, 3))
    kernel->response =
        columns == rows && !one_in (rand, 3) ? "magnitude" : "absolute";
  if (one_in (rand, 3)) {
    kernel->gain = g_rand_double_range (rand, -2, 2);
    kernel->bias =
        g_rand_double_range (rand, -0.5, 0.5) + (1 - kernel->gain) / 6;
  }
  return kernel;
}

Effect
random_effect (GRand *rand, const Kernel *kernel)
{
  Effect effect = one_in (rand, 5) ? random_blur (rand) : blur_with_sigma (0);

  /* More could take the whole gain past what accuracy is promised for. */
  effect.amount = MIN (effect.amount, 3);
  effect.kernel = kernel;
  effect.border = borders[g_rand_int_range (rand, 0, N_BORDERS)];
  effect.alpha_mode = alpha_modes[g_rand_int_range (rand, 0, N_ALPHA_MODES)];
  return effect;
}

void
random_add_color (GRand *rand, Effect *effect)
{
  effect->color = colors[g_rand_int_range (rand, 0, N_COLORS)];
  effect->threshold =
      one_in (rand, 2) ? 0.1 : g_rand_double_range (rand, 0.01, 0.6);
  if (!one_in (rand, 3))
    return;
  if (g_str_equal (effect->color, "rgby"))
    effect->format = "RGBA64_LE";
  else
    effect->format = one_in (rand, 2) ? "GRAY8" : "GRAY16_LE";
}
