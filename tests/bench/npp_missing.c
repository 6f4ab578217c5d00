/* SPDX-License-Identifier: MIT */

/* Stands in for npp.c in a build without NPP. */

#include "tests/bench/npp.h"

NppBlur *
npp_blur_new (const ConvCudaDevice *gpu, const BenchCase *work)
{
  return NULL;
}

void
npp_blur_free (NppBlur *blur)
{
  g_assert_not_reached ();
}

void
npp_blur_in_two_passes (
    NppBlur *blur, const ConvFrame *in, const ConvFrame *out)
{
  g_assert_not_reached ();
}

void
npp_blur_in_one_call (NppBlur *blur, const ConvFrame *in, const ConvFrame *out)
{
  g_assert_not_reached ();
}
