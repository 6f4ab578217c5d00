/* SPDX-License-Identifier: MIT */

/* An array that a kernel gets. A short one travels with the launch, which saves
 * an upload. */
#pragma once

#include <stdint.h>

#define CONV_TABLE_FEW_BYTES 1024

typedef struct {
  const void *many; /* on the device, or NULL */
  uint64_t few[CONV_TABLE_FEW_BYTES / sizeof (uint64_t)];
} ConvLaunchTable;

#ifdef __CUDACC__
template <typename Entry>
__device__ __forceinline__ const Entry *
entries_of (const ConvLaunchTable &table)
{
  return static_cast<const Entry *> (table.many ? table.many : table.few);
}
#endif
