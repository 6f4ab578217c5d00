/* SPDX-License-Identifier: MIT */

/* Replaces npp.c in a build without NPP. */

#include "tests/bench/npp.h"

NppFilter *
npp_filter_new (const ConvCudaDevice *gpu, const BenchCase *work)
{
  return NULL;
}

void
npp_filter_free (NppFilter *filter)
{
  g_assert_not_reached ();
}

void
npp_filter_in_two_passes (
    NppFilter *filter, const ConvFrame *in, const ConvFrame *out)
{
  g_assert_not_reached ();
}

void
npp_filter_in_one_call (
    NppFilter *filter, const ConvFrame *in, const ConvFrame *out)
{
  g_assert_not_reached ();
}

gboolean
npp_is_present (void)
{
  return FALSE;
}

void
npp_floats_run (const NppFloats *filter, gconstpointer in, gpointer out)
{
  g_assert_not_reached ();
}
