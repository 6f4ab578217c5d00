/* SPDX-License-Identifier: MIT */

/* Blurs a step, from the terms' halves to their windows. The warps share out
 * the blocks of all terms, and each has the same ones in every step. */
#pragma once

#include "cuda/paths/fused_mma/passes.cuh"
#include "cuda/strip/window.cuh"

template <typename Form>
class Blur {
public:
  __device__ Blur (const ConvFusedParams &params, const Segment &segment,
      const Window &window)
      : params (params), segment (segment), window (window),
        source (segment.piece.source),
        blocks (pinned (segment.count_blocks ())), warp (warp_index ()),
        halves_place (pinned (find_row (lane_index () / 16))),
        window_place (
            pinned (window.find (lane_index () % 4 * 2, lane_index () / 4)))
  {
  }

  /* The steps before the first blurred one only fill the history. */
  __device__ int first_step () const
  {
    return segment.first_blurred () - max (params.bands - 1, 0);
  }

  /* Of the next step's halves, in the rings. */
  __device__ int slot () const
  {
    return newest;
  }

  __device__ __forceinline__ void copy_taps () const
  {
    auto *fragments = &shared_at<uint4> (params.row_fragments);

#pragma unroll 1
    for (int i = threadIdx.x; i < 32 * params.n_fragments; i += blockDim.x)
      start_copy<uint4> (fragments + i,
          reinterpret_cast<const uint4 *> (params.fragments) + i, true);
  }

  __device__ __forceinline__ void run (int step)
  {
    int term = 0;

#pragma unroll 1
    for (int block = warp;; block += (int) blockDim.x / 32) {
#pragma unroll 1
      for (; block >= blocks && term < Form::n_terms (source); block -= blocks)
        term++;
      if (term == Form::n_terms (source))
        break;
      run_block (
          Form::TERMS == 1 ? 0 : term, block, step >= segment.first_blurred ());
    }
    oldest = oldest + 2 < params.bands ? oldest + 1 : 0;
    newest = newest + 1 < params.ring_steps ? newest + 1 : 0;
  }

private:
  /* This lane's row of the matrices, in the upper or the lower eight. */
  __device__ int find_row (int eight) const
  {
    return (8 * eight + lane_index () % 8) * params.pitch +
        2 * (lane_index () & 8);
  }

  __device__ __forceinline__ void run_block (
      int index, int block, bool is_written) const
  {
    const ConvStripTerm &term = source.terms[index];
    const ConvFusedHalves &halves = params.halves[index];
    const Places places = { halves.first + newest * halves.step_bytes +
          2 * BLOCK * block + halves_place,
      params.history + 16 * lane_index () +
          (block * params.n_blurred + term.picture) * params.history_bytes,
      oldest };
    BlockSums sums;

    if (term.picture == CONV_NOT_BLURRED)
      each_sum (sums, [] (float &sum) { sum = 0; });
    else if (params.parts == 1)
      run_passes<1> (places, is_written, sums);
    else
      run_passes<2> (places, is_written, sums);
    if (!is_written)
      return;
    each_sum (sums,
        [&] (float &sum) { sum = fmaf (sum, term.blur_gain, term.start); });
    if (term.source_gain != 0)
      add_source (index, block, sums);
    write_block (
        term.window + window.find (BLOCK * block, 0) + window_place, sums);
  }

  template <int PARTS>
  __device__ __forceinline__ void run_passes (
      Places places, bool is_written, BlockSums &sums) const
  {
    auto run = [&] (auto bands) {
      Passes<decltype (bands)::value, PARTS, Form::IS_EXACT> (params, places)
          .run (is_written, sums);
    };

    if (params.bands == 2)
      run (std::integral_constant<int, 2> ());
    else if (params.bands == 3)
      run (std::integral_constant<int, 3> ());
    else if (params.bands == 4)
      run (std::integral_constant<int, 4> ());
    else if (params.bands == 5)
      run (std::integral_constant<int, 5> ());
    else
      run (std::integral_constant<int, 7> ());
  }

  /* The blurred rows were read a halo earlier. */
  __device__ __forceinline__ void add_source (
      int index, int block, BlockSums &sums) const
  {
    const int halo = conv_fused_halo (params.bands);
    const float gain = source.terms[index].source_gain;
    const ConvFusedHalves &halves = params.halves[index];
    const int eight = lane_index () / 16 - halo / 8;
    const int slot = newest + (eight >> 1);
    int first = halves.first +
        (slot < 0 ? slot + params.ring_steps : slot) * halves.step_bytes +
        find_row (eight & 1) + 2 * (BLOCK * block + halo);

#pragma unroll 1
    for (int part = 0; part < (Form::IS_EXACT ? 1 : params.value_parts);
        part++, first += STEP * params.pitch)
      unrolled<2> ([&] (int half) {
        const uint4 values = load_matrices<false> (first + 2 * 16 * half);
        const uint32_t pairs[] = { values.x, values.y, values.z, values.w };

        unrolled<4> ([&] (int i) {
          const float2 pair = __half22float2 (as_halves (pairs[i]));
          float *two = &sums[half][i % 2][i / 2 * 2];

          two[0] = fmaf (pair.x, gain, two[0]);
          two[1] = fmaf (pair.y, gain, two[1]);
        });
      });
  }

  __device__ __forceinline__ void write_block (
      int upper, const BlockSums &sums) const
  {
    constexpr int EIGHT = 8 * sizeof (float);
    const int lower = upper + window.find (0, 8);

    if (window.is_moved_up (8 + lane_index () / 4))
      unrolled<4> ([&] (int i) { window.move_up<float2> (lower + EIGHT * i); });
    unrolled<4> ([&] (int i) {
      const Sums &four = sums[i / 2][i % 2];

      shared_at<float2> (upper + EIGHT * i) = { four[0], four[1] };
      shared_at<float2> (lower + EIGHT * i) = { four[2], four[3] };
    });
  }

  const ConvFusedParams &params;
  const Segment &segment;
  const Window &window;
  const ConvStripSource &source;
  const int blocks, warp;
  const int halves_place, window_place; /* this lane's, in a block */
  int oldest = 0;                       /* the slot of the history */
  int newest = 0;                       /* that of the halves */
};
