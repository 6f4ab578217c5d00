/* SPDX-License-Identifier: MIT */

#include "core/parse/names.h"

#include <math.h>
#include <string.h>

#include "core/filter/kernel.h"
#include "core/parse/cells.h"
#include "core/parse/fault.h"
#include "core/parse/number.h"

#define MAX_PARAMETERS 2

static const struct {
  const gchar *name;
  gint side;
  gint8 weights[9];
} fixed_kernels[] = {
  { "identity", 1, { 1 } },
  { "sharpen", 3, { 0, -1, 0, -1, 5, -1, 0, -1, 0 } },
  { "laplacian", 3, { 0, 1, 0, 1, -4, 1, 0, 1, 0 } },
  { "emboss", 3, { 2, 1, 0, 1, 1, -1, 0, -1, -2 } },
  { "sobel-x", 3, { 1, 0, -1, 2, 0, -2, 1, 0, -1 } },
  { "sobel-y", 3, { 1, 2, 1, 0, 0, 0, -1, -2, -1 } },
};

/* A named kernel with parameters, whose taps depend only on their distance from
 * the centre. The first parameter is a whole number that gives its size. */
typedef struct {
  const gchar *name, *usage;
  gint n_parameters;
  gboolean takes_radius;
  /* `squared` is the squared distance from the centre, less that of the nearest
   * tap. */
  gdouble (*tap) (gdouble squared, const gdouble *parameters);
} Family;

static gdouble
box_tap (gdouble squared, const gdouble *parameters)
{
  return 1;
}

static gdouble
disk_tap (gdouble squared, const gdouble *parameters)
{
  return squared <= parameters[0] * parameters[0];
}

static gdouble
gaussian_tap (gdouble squared, const gdouble *parameters)
{
  return exp (-squared / parameters[1] / parameters[1] / 2);
}

static const Family families[] = {
  { "box", "box:N, with a whole N from 1 to 255", 1, FALSE, box_tap },
  { "disk", "disk:R, with a whole R from 0 to 127", 1, TRUE, disk_tap },
  { "gaussian",
      "gaussian:N:SIGMA, with a whole N from 1 to 255 and SIGMA above 0", 2,
      FALSE, gaussian_tap },
};

gboolean
conv_text_is_name (const gchar *text)
{
  const gchar *word = text + strspn (text, CONV_BLANKS);
  const gsize length =
      strspn (word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
  const gchar *end = word + length;
  gdouble value = 0;

  if (*end == ':')
    end += strcspn (end, "\n");
  return g_ascii_isalpha (*word) && end[strspn (end, CONV_BLANKS)] == '\0' &&
      !conv_number_parse (word, length, &value);
}

/* Returns the kernel's side, or 0 if the parameters will not do. */
static gint
read_parameters (const Family *family, gchar **words, gdouble *parameters)
{
  if ((gint) g_strv_length (words) != family->n_parameters)
    return 0;
  for (gint i = 0; words[i]; i++) {
    const gchar *text = g_strstrip (words[i]);

    if (!conv_number_parse (text, strlen (text), &parameters[i]) ||
        !isfinite (parameters[i]) || (i > 0 && parameters[i] <= 0))
      return 0;
  }

  const gdouble side =
      family->takes_radius ? 2 * parameters[0] + 1 : parameters[0];

  return parameters[0] == floor (parameters[0]) && side >= 1 &&
          side <= CONV_MAX_MATRIX_SIDE
      ? (gint) side
      : 0;
}

static ConvTaps *
make_member (const Family *family, gchar **words)
{
  gdouble parameters[MAX_PARAMETERS] = { 0 };
  const gint side = read_parameters (family, words, parameters);
  const gdouble centre = (side - 1) / 2.0;
  /* Without this, an even Gaussian with a tiny sigma would be all zeros. */
  const gdouble nearest = side % 2 == 0 ? 0.5 : 0;

  if (side == 0)
    return NULL;

  ConvTaps *taps = conv_taps_new (0, 0, side, side);

  for (gint y = 0; y < side; y++) {
    for (gint x = 0; x < side; x++) {
      *conv_taps_at (taps, x, y) = family->tap (
          (x - centre) * (x - centre) + (y - centre) * (y - centre) - nearest,
          parameters);
    }
  }
  conv_taps_divide (taps, conv_taps_sum (taps));
  return taps;
}

static ConvTaps *
make_fixed (gint side, const gint8 *weights)
{
  ConvTaps *taps = conv_taps_new (0, 0, side, side);

  for (gint i = 0; i < side * side; i++)
    taps->weights[i] = weights[i];
  return taps;
}

ConvTaps *
conv_name_to_matrix (const gchar *name, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (name, ":", MAX_PARAMETERS + 2);
  g_autofree gchar *shown = conv_text_excerpt (name, strlen (name));

  for (gsize i = 0; i < G_N_ELEMENTS (fixed_kernels); i++) {
    if (g_ascii_strcasecmp (name, fixed_kernels[i].name) == 0)
      return make_fixed (fixed_kernels[i].side, fixed_kernels[i].weights);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (families); i++) {
    if (g_ascii_strcasecmp (parts[0], families[i].name) != 0)
      continue;

    ConvTaps *taps = make_member (&families[i], parts + 1);

    if (!taps)
      conv_text_fail (error, "\"%s\" is not %s", shown, families[i].usage);
    return taps;
  }
  conv_text_fail (error,
      "\"%s\" is an unknown name. The names are identity, sharpen, laplacian, emboss, sobel-x, sobel-y, box:N, disk:R and gaussian:N:SIGMA",
      shown);
  return NULL;
}
