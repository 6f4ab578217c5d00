/* SPDX-License-Identifier: MIT */

/* Loops over arrays that must stay in registers. */
#pragma once

template <int COUNT, typename Action>
__device__ __forceinline__ void
unrolled (Action action)
{
#pragma unroll
  for (int i = 0; i < COUNT; i++)
    action (i);
}

/* value (i) gives each entry. */
template <typename T, int COUNT, typename Value>
__device__ __forceinline__ void
set_all (T (&entries)[COUNT], Value value)
{
  unrolled<COUNT> ([&] (int i) { entries[i] = value (i); });
}
