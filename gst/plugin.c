/* SPDX-License-Identifier: MIT */

#include "gst/gstcudaconvfilter.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (cudaconvfilter, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, cudaconv,
    "Filters video on NVIDIA GPUs", plugin_init, VERSION, "MIT/X11", PACKAGE,
    "Unknown package origin")
