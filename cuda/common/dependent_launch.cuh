/* SPDX-License-Identifier: MIT */

/* Programmatic dependent launch. From sm_90 on, a launch's blocks may start
 * while the kernel before it on the stream is still finishing, which hides most
 * of the gap between two kernels. The host allows that for all code compiled
 * for such cards, so every kernel must call this before it touches memory that
 * another kernel writes, unless the one before it has called
 * release_next_kernel () after it. */
#pragma once

__device__ __forceinline__ void
wait_for_prior_kernel ()
{
#if __CUDA_ARCH__ >= 900
  asm volatile ("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Lets the next kernel start before this one ends. That one may then do what
 * needs no result of this one before it waits, since all earlier kernels are
 * over.
 */
__device__ __forceinline__ void
release_next_kernel ()
{
#if __CUDA_ARCH__ >= 900
  asm volatile ("griddepcontrol.launch_dependents;");
#endif
}
