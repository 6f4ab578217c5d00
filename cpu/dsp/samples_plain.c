/* SPDX-License-Identifier: MIT */

#include "cpu/dsp/dsp.h"

/* Both work on copies of their structs, which no store can alias. */
static void
load_row (const ConvLoad *stage, gint x, gint y, gint count, gfloat *out)
{
  const ConvLoad load = *stage;

  for (gint i = 0; i < count; i++)
    out[i] = conv_load_value (&load, x + i, y);
}

static void
store_row (const ConvStore *stage, gint x, gint y, gint count)
{
  const ConvStore store = *stage;

  for (gint i = x; i < x + count; i++)
    conv_store_write (&store, i, y, conv_store_value (&store, i, y));
}

void
conv_dsp_use_plain_samples (ConvDsp *dsp)
{
  dsp->load = load_row;
  dsp->store = store_row;
}
