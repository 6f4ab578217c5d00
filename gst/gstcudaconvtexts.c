/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvtexts.h"

#include <string.h>

#include "core/parse/read.h"

static gboolean
is_axis (gint id)
{
  return id == GST_CUDA_CONV_TEXT_X || id == GST_CUDA_CONV_TEXT_Y;
}

GstCudaConvText
gst_cuda_conv_text_read (
    GstCudaConvTextId id, const gchar *name, const gchar *text)
{
  GstCudaConvText value = { 0 };
  g_autoptr (GError) error = NULL;

  if (!text || !*text)
    return value;

  value.text = g_strdup (text);
  value.kernel = id == GST_CUDA_CONV_TEXT_LOCATION
      ? conv_kernel_read_file (text, &error)
      : conv_kernel_read (text, strlen (text),
            is_axis (id) ? CONV_TEXT_AXIS : CONV_TEXT_TYPED, &error);
  if (!value.kernel) {
    g_prefix_error (&error, "Bad %s: ", name);
    value.fault = g_ref_string_new (error->message);
  }
  return value;
}

static void
text_clear (GstCudaConvText *value)
{
  g_clear_pointer (&value->text, g_free);
  g_clear_pointer (&value->kernel, conv_kernel_unref);
  g_clear_pointer (&value->fault, g_ref_string_release);
}

static void
accept_value (GstCudaConvTexts *texts, gint id)
{
  ConvKernel *kernel = texts->values[id].kernel;

  g_clear_pointer (&texts->good[id], conv_kernel_unref);
  texts->good[id] = kernel ? conv_kernel_ref (kernel) : NULL;
}

static gboolean
replaces (gint id, gint other)
{
  return other != id && !(is_axis (id) && is_axis (other));
}

/* A bad value keeps in force what it replaces, and its own last good one. */
static gboolean
is_held (const GstCudaConvTexts *texts, gint id)
{
  for (gint i = 0; i < GST_CUDA_CONV_N_TEXTS; i++) {
    if (texts->values[i].fault && (i == id || replaces (i, id)))
      return TRUE;
  }
  return FALSE;
}

void
gst_cuda_conv_texts_set (
    GstCudaConvTexts *texts, GstCudaConvTextId id, GstCudaConvText value)
{
  text_clear (&texts->values[id]);
  texts->values[id] = value;
  for (gint i = 0; i < GST_CUDA_CONV_N_TEXTS; i++) {
    if (value.text && replaces (id, i))
      text_clear (&texts->values[i]);
  }
  for (gint i = 0; i < GST_CUDA_CONV_N_TEXTS; i++) {
    if (!is_held (texts, i) || (value.kernel && replaces (id, i)))
      accept_value (texts, i);
  }
}

ConvKernel *
gst_cuda_conv_texts_get_kernel (const GstCudaConvTexts *texts)
{
  const ConvKernel *across = texts->good[GST_CUDA_CONV_TEXT_X];
  const ConvKernel *down = texts->good[GST_CUDA_CONV_TEXT_Y];
  ConvKernel *matrix = texts->good[GST_CUDA_CONV_TEXT_KERNEL]
      ? texts->good[GST_CUDA_CONV_TEXT_KERNEL]
      : texts->good[GST_CUDA_CONV_TEXT_LOCATION];

  if (matrix)
    return conv_kernel_ref (matrix);
  return across || down ? conv_kernel_new_separable (across, down) : NULL;
}

gchar *
gst_cuda_conv_texts_get_fault (
    const GstCudaConvTexts *texts, GstCudaConvTextId first)
{
  gchar *fault = NULL;

  for (guint i = 0; !fault && i < GST_CUDA_CONV_N_TEXTS; i++)
    fault = texts->values[(first + i) % GST_CUDA_CONV_N_TEXTS].fault;
  return fault ? g_ref_string_acquire (fault) : NULL;
}

void
gst_cuda_conv_texts_clear (GstCudaConvTexts *texts)
{
  for (gint i = 0; i < GST_CUDA_CONV_N_TEXTS; i++) {
    text_clear (&texts->values[i]);
    accept_value (texts, i);
  }
}
