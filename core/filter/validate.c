/* SPDX-License-Identifier: MIT */

#include "core/filter/validate.h"

#include "core/base/error.h"

#define BRIGHT_SUM 1.5

/* The settings that can conflict. If two new values do, the one with the higher
 * bit is kept. */
enum {
  RESPONSE = 1 << 0,
  ANCHOR_Y = 1 << 1,
  ANCHOR_X = 1 << 2,
  SHAPE = 1 << 3,
  KERNEL = 1 << 4,
  ALL = 2 * KERNEL - 1,
};

/* For a shape that is not `same`. */
static const gchar *
shape_name (const ConvSettings *settings)
{
  return settings->shape == CONV_SHAPE_FULL ? "full" : "valid";
}

static gboolean
check_anchor (const gchar *name, gint anchor, gint taps,
    const ConvKernel *kernel, GError **error)
{
  if (anchor < taps)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_SETTINGS,
      "%s=%d lies outside the kernel of %dx%d, where it can be 0 to %d", name,
      anchor, kernel->columns, kernel->rows, taps - 1);
  return FALSE;
}

static gboolean
check_fields (const ConvSettings *settings, ConvInput input, GError **error)
{
  if (!input.is_interlaced || settings->shape == CONV_SHAPE_SAME)
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_SETTINGS,
      "shape=%s cannot change the size of interlaced video: use shape=same, or put deinterlace before the element",
      shape_name (settings));
  return FALSE;
}

static gboolean
check_shape (const ConvSettings *settings, ConvSize frame, GError **error)
{
  const ConvSize out =
      conv_size_add (frame, conv_settings_size_change (settings));

  if (settings->shape != CONV_SHAPE_VALID || (out.width > 0 && out.height > 0))
    return TRUE;
  g_set_error (error, CONV_ERROR, CONV_ERROR_SETTINGS,
      "shape=valid leaves no picture: the kernel of %dx%d is larger than the frame of %dx%d",
      settings->kernel->columns, settings->kernel->rows, frame.width,
      frame.height);
  return FALSE;
}

static gboolean
check_response (const ConvSettings *settings, GError **error)
{
  const ConvKernel *kernel = settings->kernel;

  if (settings->response != CONV_RESPONSE_MAGNITUDE ||
      (kernel && kernel->columns == kernel->rows))
    return TRUE;
  if (kernel) {
    g_set_error (error, CONV_ERROR, CONV_ERROR_SETTINGS,
        "response=magnitude needs a square kernel, and this one is %dx%d",
        kernel->columns, kernel->rows);
  } else {
    g_set_error_literal (error, CONV_ERROR, CONV_ERROR_SETTINGS,
        "response=magnitude needs a square kernel, such as kernel=sobel-x, and none is set");
  }
  return FALSE;
}

gboolean
conv_settings_check (
    const ConvSettings *settings, ConvInput input, GError **error)
{
  const ConvKernel *kernel = settings->kernel;

  if (!check_response (settings, error))
    return FALSE;
  return !kernel ||
      (check_anchor (
           "anchor-x", settings->anchor_x, kernel->columns, kernel, error) &&
          check_anchor (
              "anchor-y", settings->anchor_y, kernel->rows, kernel, error) &&
          check_fields (settings, input, error) &&
          check_shape (settings, input.size, error));
}

gboolean
conv_settings_reconcile (const ConvSettings *asked, const ConvSettings *last,
    ConvInput input, const ConvSize *size_change, ConvSettings *result)
{
  *result = *asked;
  for (gint taken = ALL; taken >= 0; taken--) {
    result->kernel = (taken & KERNEL ? asked : last)->kernel;
    result->shape = (taken & SHAPE ? asked : last)->shape;
    result->anchor_x = (taken & ANCHOR_X ? asked : last)->anchor_x;
    result->anchor_y = (taken & ANCHOR_Y ? asked : last)->anchor_y;
    result->response = (taken & RESPONSE ? asked : last)->response;
    if (conv_settings_check (result, input, NULL) &&
        (!size_change ||
            conv_size_equal (*size_change, conv_settings_size_change (result))))
      return TRUE;
  }
  return FALSE;
}

static gchar *
warn_of_radius (const ConvSettings *settings)
{
  if (settings->radius < 0 || settings->sigma != 0 || settings->sigma_y > 0)
    return NULL;
  return g_strdup_printf (
      "radius=%d has no effect while sigma is 0. Set sigma to blur.",
      settings->radius);
}

static gchar *
warn_of_shape (const ConvSettings *settings)
{
  if (settings->shape == CONV_SHAPE_SAME || settings->kernel)
    return NULL;
  return g_strdup_printf (
      "shape=%s has no effect without a kernel. A blur by sigma keeps the size.",
      shape_name (settings));
}

static gchar *
warn_of_anchor (const ConvSettings *settings)
{
  const gboolean across = settings->anchor_x >= 0;

  if ((!across && settings->anchor_y < 0) ||
      (settings->kernel && settings->shape == CONV_SHAPE_SAME))
    return NULL;
  return g_strdup_printf ("%s=%d has no effect without %s.",
      across ? "anchor-x" : "anchor-y",
      across ? settings->anchor_x : settings->anchor_y,
      settings->kernel ? "shape=same" : "a kernel");
}

static gchar *
warn_of_brightness (const ConvSettings *settings)
{
  const ConvKernel *kernel = settings->kernel;
  gchar sum[G_ASCII_DTOSTR_BUF_SIZE];

  if (!kernel || settings->normalize || settings->gain != 1 ||
      kernel->sum <= BRIGHT_SUM || kernel->sum < kernel->absolute_sum)
    return NULL;
  return g_strdup_printf (
      "The kernel's taps sum to %s, which brightens the picture as many times. Set normalize=true to keep its brightness.",
      g_ascii_formatd (sum, sizeof sum, "%g", kernel->sum));
}

gchar *
conv_settings_warning (const ConvSettings *settings, ConvWarning warning)
{
  static gchar *(*const checks[CONV_N_WARNINGS]) (const ConvSettings *) = {
    [CONV_WARNING_IDLE_RADIUS] = warn_of_radius,
    [CONV_WARNING_IDLE_SHAPE] = warn_of_shape,
    [CONV_WARNING_IDLE_ANCHOR] = warn_of_anchor,
    [CONV_WARNING_BRIGHT_KERNEL] = warn_of_brightness,
  };

  return checks[warning](settings);
}
