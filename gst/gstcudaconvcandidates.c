/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvcandidates.h"

#include "gst/gstcudaconvcaps.h"
#include "gst/gstcudaconvmaps.h"
#include "gst/gstcudaconvmemory.h"

static GstCudaConvOutline
outline_of (const ConvSettings *settings)
{
  return (GstCudaConvOutline) { .has_growth = TRUE,
    .growth = conv_settings_size_change (settings),
    .maps = conv_settings_maps (settings) };
}

static gboolean
has_outline (const ConvSettings *settings, GstCudaConvOutline outline)
{
  return conv_size_equal (
             conv_settings_size_change (settings), outline.growth) &&
      conv_settings_maps (settings) == outline.maps;
}

gboolean
gst_cuda_conv_outlines_equal (const ConvSettings *a, const ConvSettings *b)
{
  return has_outline (a, outline_of (b));
}

void
gst_cuda_conv_candidates_add (
    GstCudaConvCandidates *candidates, const ConvSettings *settings)
{
  for (guint i = 0; i < candidates->count; i++) {
    if (has_outline (settings, candidates->outlines[i]))
      return;
  }
  g_return_if_fail (candidates->count < GST_CUDA_CONV_MAX_CANDIDATES);
  candidates->outlines[candidates->count++] = outline_of (settings);
}

static GstCaps *
apply_outline (const GstCudaConvOutline *outline, const GstCaps *caps,
    GstPadDirection direction, gboolean with_cuda)
{
  g_autoptr (GstCaps) mapped =
      gst_cuda_conv_maps_transform_caps (caps, direction, outline->maps);
  g_autoptr (GstCaps) resized = gst_cuda_conv_caps_resize (
      mapped, direction, outline->has_growth ? &outline->growth : NULL);

  return gst_cuda_conv_memory_transform_caps (resized, with_cuda);
}

GstCaps *
gst_cuda_conv_candidates_transform_caps (
    const GstCudaConvCandidates *candidates, GstPadDirection direction,
    const GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) all = gst_caps_new_empty ();

  for (guint i = 0; i < candidates->count; i++)
    gst_caps_append (all,
        apply_outline (
            &candidates->outlines[i], caps, direction, candidates->with_cuda));
  return filter
      ? gst_caps_intersect_full (all, filter, GST_CAPS_INTERSECT_FIRST)
      : g_steal_pointer (&all);
}

/* Downstream's order must not decide between the candidates, nor between their
 * formats. */
GstCaps *
gst_cuda_conv_candidates_fixate_caps (const GstCudaConvCandidates *candidates,
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps,
    GstCaps *choices)
{
  const GstStructure *given = gst_caps_get_structure (caps, 0);
  GstPad *other = direction == GST_PAD_SINK ? trans->srcpad : trans->sinkpad;
  /* Without a peer, the base class leaves no choice but the same caps. */
  g_autoptr (GstCaps) allowed = gst_pad_is_linked (other)
      ? gst_caps_ref (choices)
      : gst_pad_get_pad_template_caps (other);
  g_autoptr (GstCaps) ordered = gst_cuda_conv_candidates_transform_caps (
      candidates, direction, caps, allowed);
  ConvSize size = { 1, 1 };

  /* Another thread may have withdrawn the change that they were made for. */
  if (!gst_caps_is_empty (ordered))
    gst_caps_replace (&choices, ordered);

  choices = gst_caps_make_writable (gst_caps_truncate (choices));

  GstStructure *chosen = gst_caps_get_structure (choices, 0);

  /* The size is still open only for settings that cannot hold. */
  gst_structure_get (given, "width", G_TYPE_INT, &size.width, "height",
      G_TYPE_INT, &size.height, NULL);
  gst_structure_fixate_field_nearest_int (chosen, "width", size.width);
  gst_structure_fixate_field_nearest_int (chosen, "height", size.height);
  gst_structure_fixate_field (chosen, "format");
  /* Caps without the field are progressive, whatever the peer would prefer. */
  if (gst_structure_has_field (chosen, "interlace-mode"))
    gst_structure_fixate_field_string (chosen, "interlace-mode", "progressive");
  if (direction == GST_PAD_SINK)
    gst_cuda_conv_maps_tag (choices, caps, other);
  return gst_caps_fixate (choices);
}
