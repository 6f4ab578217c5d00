/* SPDX-License-Identifier: MIT */

#include "core/parse/polygons.h"

#include <string.h>

#include "core/parse/clean.h"
#include "core/parse/fault.h"

#define MIN_CORNERS 3
#define MAX_CORNERS_SHOWN 8
#define SPACES " \t"

/* So that "10, 20" is one corner. */
static void
drop_spaces_at_commas (gchar *text)
{
  gchar *to = text;

  for (const gchar *from = text; *from;) {
    const gsize spaces = strspn (from, SPACES);

    if (spaces == 0)
      *to++ = *from++;
    else if (from[spaces] != ',' && to > text && to[-1] != ',')
      *to++ = ' ';
    from += spaces;
  }
  *to = '\0';
}

/* Returns FALSE. */
static gboolean
refuse (const gchar *text, const gchar *fault, GError **error)
{
  g_autofree gchar *shown = conv_text_excerpt (text, strlen (text));

  return conv_text_fail (error, "\"%s\" %s", shown, fault);
}

/* A second comma may be a decimal one, or stand between two corners. */
static gboolean
read_corner (gchar *text, GArray *polygon, GError **error)
{
  const gchar *comma = strchr (text, ',');

  if (!comma || comma != strrchr (text, ','))
    return refuse (text,
        "is not x,y. Write corners as in \"10,20 30.5,20 20,40%\"", error);
  for (const gchar *cell; (cell = conv_text_cut_token (&text, ","));) {
    ConvCoordinate coordinate = { 0 };
    const gchar *fault = conv_coordinate_read (cell, &coordinate);

    if (fault)
      return refuse (cell, fault, error);
    g_array_append_val (polygon, coordinate);
  }
  return TRUE;
}

static gboolean
check_polygon (GArray *polygon, guint number, GError **error)
{
  if (polygon->len / 2 < MIN_CORNERS)
    return conv_text_fail (error,
        "polygon %u has %u corner(s), and needs at least %d. A semicolon or a line break ends a polygon",
        number, polygon->len / 2, MIN_CORNERS);
  if (!conv_coordinates_guess_shares ((gpointer) polygon->data, polygon->len))
    return TRUE;

  g_autofree gchar *spelling = conv_polygon_to_text (polygon);

  return conv_text_fail (error,
      "polygon %u has fractions and no value above 1, so it is hardly in pixels. As shares of the frame it is \"%s\"",
      number, spelling);
}

/* `total` counts the corners of all polygons. */
static gboolean
read_polygon (gchar *text, GPtrArray *polygons, guint *total, GError **error)
{
  GArray *polygon = g_array_new (FALSE, FALSE, sizeof (ConvCoordinate));

  g_ptr_array_add (polygons, polygon);
  drop_spaces_at_commas (text);
  for (gchar *corner; (corner = conv_text_cut_token (&text, " "));) {
    const guint number = polygon->len / 2 + 1;

    if (++*total > CONV_MAX_CORNERS)
      return conv_text_fail (error,
          "there are more corners than the limit of %d", CONV_MAX_CORNERS);
    if (!read_corner (corner, polygon, error)) {
      g_prefix_error (error, "polygon %u, corner %u: ", polygons->len, number);
      return FALSE;
    }
  }
  return check_polygon (polygon, polygons->len, error);
}

GPtrArray *
conv_polygons_read (const gchar *text, GError **error)
{
  g_autofree gchar *decoded = conv_text_decode (text, strlen (text), error);
  g_autoptr (GPtrArray) polygons =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  gchar *rest = decoded;
  guint total = 0;

  if (!decoded)
    return NULL;
  for (gchar *row; (row = conv_text_cut_token (&rest, ";\n"));) {
    if (*row && !read_polygon (row, polygons, &total, error))
      return NULL;
  }
  if (polygons->len > 0)
    return g_steal_pointer (&polygons);
  conv_text_fail (error, "the text is empty: it holds no polygon");
  return NULL;
}

gchar *
conv_polygon_to_text (const GArray *polygon)
{
  const guint shown = MIN (polygon->len, 2 * MAX_CORNERS_SHOWN);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < shown; i++) {
    if (i > 0)
      g_string_append_c (text, i % 2 ? ',' : ' ');
    conv_coordinate_append (text, g_array_index (polygon, ConvCoordinate, i));
  }
  return g_string_free (
      g_string_append (text, shown < polygon->len ? " ..." : ""), FALSE);
}

GArray *
conv_polygon_place (const GArray *polygon, ConvSize frame)
{
  const ConvCoordinate *values = (gconstpointer) polygon->data;
  GArray *corners =
      g_array_sized_new (FALSE, FALSE, sizeof (ConvVector), polygon->len / 2);

  for (guint i = 0; i < polygon->len; i += 2) {
    const ConvVector corner = { conv_coordinate_place (values[i], frame.width),
      conv_coordinate_place (values[i + 1], frame.height) };

    g_array_append_val (corners, corner);
  }
  return corners;
}

gboolean
conv_polygons_use_pixels (const GPtrArray *polygons)
{
  for (guint i = 0; i < polygons->len; i++) {
    const GArray *polygon = polygons->pdata[i];

    if (conv_coordinates_use_pixels (
            (gconstpointer) polygon->data, polygon->len))
      return TRUE;
  }
  return FALSE;
}
