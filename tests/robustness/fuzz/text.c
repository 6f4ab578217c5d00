/* SPDX-License-Identifier: MIT */

/* libFuzzer's target for the readers of texts. Besides the sanitizers'
 * findings, it stops at a result that breaks what core/parse/read.h promises.
 */

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/parse/polygons.h"
#include "core/parse/read.h"
#include "core/parse/rectangles.h"
#include "core/region/polygon.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static void
check_kernel (const ConvKernel *kernel, ConvTextKind kind)
{
  const gint longest = MAX (kernel->columns, kernel->rows);

  g_assert_cmpint (MIN (kernel->columns, kernel->rows), >=, 1);
  g_assert_cmpint (longest, <=,
      kind == CONV_TEXT_AXIS ? CONV_MAX_AXIS_TAPS : CONV_MAX_MATRIX_SIDE);
  g_assert_true (
      kind != CONV_TEXT_AXIS || kernel->columns * kernel->rows == longest);
  g_assert_cmpfloat (
      fabs (kernel->matrix->weights[conv_taps_find_peak (kernel->matrix)]), <=,
      1e9);
  g_assert_true (isfinite (kernel->sum) && isfinite (kernel->residual));
}

static void
check_message (const GError *error)
{
  g_assert_true (g_utf8_validate (error->message, -1, NULL) &&
      strlen (error->message) < 4096);
}

static void
check_rectangles (const gchar *bytes, gsize size)
{
  g_autofree gchar *text = g_strndup (bytes, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) boxes = conv_rectangles_read (text, &error);

  g_assert_true (!boxes != !error);
  if (error)
    check_message (error);
  for (guint i = 0; boxes && i < boxes->len; i++) {
    const ConvArea area = conv_rectangle_place (
        &g_array_index (boxes, ConvRectangle, i), (ConvSize) { 16384, 16384 });

    g_assert_true (area.width >= 0 && area.height >= 0 &&
        fabs (area.x) + fabs (area.y) + area.width + area.height < 1e13);
  }
}

/* They are also drawn, with a feather, so that parts lie outside the frame. */
static void
check_polygons (const gchar *bytes, gsize size)
{
  static const ConvRegions regions = { CONV_REGION_INSIDE, .feather = 40 };
  static const ConvSize frame = { 200, 100 };
  g_autofree gchar *text = g_strndup (bytes, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) polygons = conv_polygons_read (text, &error);
  g_autoptr (ConvMask) mask = conv_mask_new (&regions, frame);

  g_assert_true (!polygons != !error);
  if (error)
    check_message (error);
  for (guint i = 0; polygons && i < polygons->len; i++) {
    g_autoptr (GArray) corners = conv_polygon_place (polygons->pdata[i], frame);

    g_assert_cmpuint (corners->len, >=, 3);
    conv_mask_add_polygon (mask, (gpointer) corners->data, corners->len);
  }
  for (guint i = 0; i < mask->parts->len; i++) {
    const ConvBox box = conv_mask_part (mask, i)->box;

    g_assert_true (box.left >= -regions.feather && box.left <= box.right &&
        box.right < frame.width + regions.feather);
    g_assert_true (box.top >= -regions.feather && box.top <= box.bottom &&
        box.bottom < frame.height + regions.feather);
  }
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const ConvTextKind kinds[] = { CONV_TEXT_TYPED, CONV_TEXT_AXIS };

  /* A warning from GLib is a finding too. */
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (ConvKernel) kernel =
        conv_kernel_read ((const gchar *) data, size, kinds[i], &error);

    g_assert_true (!kernel != !error);
    if (kernel)
      check_kernel (kernel, kinds[i]);
    else
      check_message (error);
  }
  check_rectangles ((const gchar *) data, size);
  check_polygons ((const gchar *) data, size);
  return 0;
}
