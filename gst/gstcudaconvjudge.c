/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvjudge.h"

GST_DEBUG_CATEGORY_EXTERN (gst_cuda_conv_filter_debug);
#define GST_CAT_DEFAULT gst_cuda_conv_filter_debug

void
gst_cuda_conv_judge_clear (GstCudaConvJudge *judge)
{
  g_clear_pointer (&judge->parse_error, g_ref_string_release);
  g_clear_pointer (&judge->conflict, g_free);
  judge->doubts = 0;
}

static gboolean
refuse (GstElement *element, const gchar *cause)
{
  GST_ELEMENT_ERROR (element, LIBRARY, SETTINGS, ("%s.", cause), (NULL));
  return FALSE;
}

static void
set_aside (GstElement *element, const gchar *cause)
{
  GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS,
      ("%s. The last good setting stays in force.", cause), (NULL));
}

/* Each bad value has its own string, so the same one set twice warns twice. */
static void
report_parse_error (
    GstCudaConvJudge *judge, GstElement *element, gchar *parse_error)
{
  if (!parse_error || parse_error == judge->parse_error)
    return;
  g_clear_pointer (&judge->parse_error, g_ref_string_release);
  judge->parse_error = g_ref_string_acquire (parse_error);
  set_aside (element, parse_error);
}

static void
report_conflict (
    GstCudaConvJudge *judge, GstElement *element, const gchar *conflict)
{
  if (g_strcmp0 (conflict, judge->conflict) == 0)
    return;
  g_free (judge->conflict);
  judge->conflict = g_strdup (conflict);
  if (conflict)
    set_aside (element, conflict);
}

gboolean
gst_cuda_conv_judge_request (GstCudaConvJudge *judge, GstElement *element,
    const GstCudaConvRequest *request, const ConvSettings *last,
    ConvInput input, ConvSettings *result)
{
  g_autoptr (GError) conflict = NULL;

  *result = request->settings;
  if (request->parse_error && !last)
    return refuse (element, request->parse_error);
  if (!conv_settings_check (result, input, &conflict) &&
      (!last ||
          !conv_settings_reconcile (
              &request->settings, last, input, NULL, result)))
    return refuse (element, conflict->message);

  report_parse_error (judge, element, request->parse_error);
  report_conflict (judge, element, conflict ? conflict->message : NULL);
  return TRUE;
}

/* A curve only passes through the value that would raise the doubt. */
static gboolean
depends_on_a_curve (GstElement *element, ConvWarning doubt)
{
  return (doubt == CONV_WARNING_IDLE_RADIUS ||
             doubt == CONV_WARNING_BRIGHT_KERNEL) &&
      gst_object_has_active_control_bindings (GST_OBJECT (element));
}

void
gst_cuda_conv_judge_doubts (
    GstCudaConvJudge *judge, GstElement *element, const ConvSettings *settings)
{
  for (ConvWarning doubt = 0; doubt < CONV_N_WARNINGS; doubt++) {
    g_autofree gchar *text = judge->doubts & 1U << doubt
        ? NULL
        : conv_settings_warning (settings, doubt);

    if (text && !depends_on_a_curve (element, doubt)) {
      judge->doubts |= 1U << doubt;
      GST_ELEMENT_WARNING (element, LIBRARY, SETTINGS, ("%s", text), (NULL));
    }
  }
}
