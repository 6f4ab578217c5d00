/* SPDX-License-Identifier: MIT */

#include "cuda/blend/parts.h"

static gboolean
update_bitmap (ConvCudaParts *parts, const ConvCudaDevice *device,
    const ConvMask *mask, GError **error)
{
  if (mask->codes && mask->codes != parts->codes) {
    g_clear_pointer (&parts->codes, g_bytes_unref);
    if (!conv_cuda_upload_send (&parts->bitmap, device, mask->bitmap.codes,
            g_bytes_get_size (mask->codes), error))
      return FALSE;
    parts->codes = g_bytes_ref (mask->codes);
  }
  parts->list.bitmap = mask->bitmap;
  parts->list.bitmap.codes = mask->codes ? parts->bitmap.buffer.data : NULL;
  return TRUE;
}

static gboolean
update_table (ConvCudaParts *parts, const ConvCudaDevice *device,
    const ConvMask *mask, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  g_byte_array_append (bytes, (guint8 *) mask->parts->data,
      mask->parts->len * sizeof (ConvPart));
  g_byte_array_append (bytes, (guint8 *) mask->details->data,
      mask->details->len * sizeof (ConvPartDetail));
  parts->list.weighting = mask->weighting;
  parts->list.n_parts = (gint) mask->parts->len;
  return conv_cuda_upload_table (
      &parts->table, device, bytes, &parts->list.table, error);
}

gboolean
conv_cuda_parts_update (ConvCudaParts *parts, const ConvCudaDevice *device,
    ConvMask *mask, GError **error)
{
  if (mask == parts->mask)
    return TRUE;
  g_clear_pointer (&parts->mask, conv_mask_unref);
  if (!update_bitmap (parts, device, mask, error) ||
      !update_table (parts, device, mask, error))
    return FALSE;
  parts->mask = conv_mask_ref (mask);
  return TRUE;
}

void
conv_cuda_parts_clear (ConvCudaParts *parts, const ConvCudaDevice *device)
{
  g_clear_pointer (&parts->mask, conv_mask_unref);
  g_clear_pointer (&parts->codes, g_bytes_unref);
  conv_cuda_upload_clear (&parts->table, device);
  conv_cuda_upload_clear (&parts->bitmap, device);
}
