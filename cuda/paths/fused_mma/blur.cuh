/* SPDX-License-Identifier: MIT */

/* A team's blur, as cuda/strip/walk.cuh calls for it: from rows of the frame to
 * the blurred term in its window. */
#pragma once

#include "cuda/paths/fused_mma/passes.cuh"
#include "cuda/strip/window.cuh"

template <int PARTS, bool MAPS, bool SHARES_MAPS>
class Blur {
public:
  __device__ Blur (
      const ConvFusedParams &params, const Segment &segment, Team team)
      : params (params), segment (segment), source (segment.piece.source),
        term (source.terms[team.index]), team (team),
        count (conv_fused_columns (params.bands)),
        left (segment.blurred_left () - conv_fused_halo (params.bands)),
        all_columns (source, left, count),
        /* The teams give different warps the columns past the first WIDTH. */
        extra (kept (WIDTH +
            (Team::column () + 32 * (team.index + (int) blockIdx.x)) % WIDTH)),
        readers{ make_first_reader (),
          { source, term, all_columns, left + min (extra, count - 1) } },
        step_bytes (conv_fused_halves_bytes (params.bands, params.value_parts)),
        halves (params.halves + team.index * params.ring_steps * step_bytes),
        lane (find_lane ())
  {
    auto *fragments =
        reinterpret_cast<uint4 *> (tile_memory () + segment.piece.path_memory);

#pragma unroll 1
    for (int i = threadIdx.x; i < 32 * params.n_fragments; i += blockDim.x)
      start_copy<uint4> (fragments + i,
          reinterpret_cast<const uint4 *> (params.fragments) + i, true);
  }

  /* The steps before the first blurred one only fill the history. */
  __device__ int first_step () const
  {
    return segment.first_blurred () - max (params.bands - 1, 0);
  }

  __device__ const Columns &columns () const
  {
    return all_columns;
  }

  __device__ __forceinline__ void request (int step, const Copier &copier) const
  {
    if (params.bands > 0)
      copier.request<1> (top (step), params.tile);
  }

  __device__ __forceinline__ void read (int step) const
  {
    if (SHARES_MAPS && params.has_rgby)
      return convert_rgby (step);
    if (!term.is_blurred)
      return;
    convert (readers[0], Team::column (), step);
    if (extra < count)
      convert (readers[1], extra, step);
  }

  __device__ __forceinline__ void run (int step, const Window &window)
  {
    if (!term.is_blurred)
      return;
    switch (params.bands) {
      case 2:
        return run_bands<2> (step, window);
      case 3:
        return run_bands<3> (step, window);
      case 4:
        return run_bands<4> (step, window);
      case 5:
        return run_bands<5> (step, window);
      case 6:
        return run_bands<6> (step, window);
      default:
        return run_bands<7> (step, window);
    }
  }

private:
  __device__ int top (int step) const
  {
    return segment.blurred_top (step) + conv_fused_halo (params.bands);
  }

  __device__ Lane find_lane () const
  {
    const int index = threadIdx.x % 32;
    const int warp = Team::column () & -WARP_COLUMNS;

    return {
      kept (segment.piece.path_memory + 16 * index),
      kept (params.column_fragments + 16 * index),
      kept ((uint32_t) __cvta_generic_to_shared (tile_memory ()) + halves +
          16 * (index / 16 * count + warp + index % 16)),
      kept (params.history +
          team.index * conv_fused_history_bytes (params.bands, PARTS) +
          16 * Team::column ()),
      kept ((int) sizeof (float) *
          (index / 4 * Window::PITCH + warp + 2 * (index % 4))),
    };
  }

  /* For the three maps of a pixel, a thread takes half a column. */
  __device__ int find_shared_column () const
  {
    return (int) threadIdx.x - ((int) threadIdx.x >= count ? count : 0);
  }

  __device__ __forceinline__ TermReader make_first_reader () const
  {
    const bool shares = SHARES_MAPS && params.has_rgby;

    return {
      source, shares ? source.terms[source.n_terms - 1] : term, all_columns,
      left + (shares ? min (find_shared_column (), count - 1) : Team::column ())
    };
  }

  __device__ __forceinline__ void convert (
      const TermReader &reader, int x, int step) const
  {
    Samples samples;

    reader.read<MAPS> (tile_memory () + params.tile, top (step), samples);
    store_halves (samples, halves + 16 * x);
  }

  __device__ __forceinline__ void convert_rgby (int step) const
  {
    const int half = (int) threadIdx.x >= count;

    if ((int) threadIdx.x < 2 * count)
      readers[0].read_rgby (tile_memory () + params.tile + 8 * PANEL * half,
          top (step) + 8 * half, [&] (int index, const float (&samples)[8]) {
            store_halves (samples,
                params.halves + index * params.ring_steps * step_bytes +
                    16 * (int) threadIdx.x);
          });
  }

  /* `first` is the offset for the first rows, in the first slot. */
  template <int ROWS>
  __device__ __forceinline__ void store_halves (
      const float (&samples)[ROWS], int first) const
  {
    if (PARTS == 1 || params.value_parts == 1)
      store_parts<1> (samples, first + newest * step_bytes);
    else
      store_parts<2> (samples, first + newest * step_bytes);
  }

  template <int COUNT, int ROWS>
  __device__ __forceinline__ void store_parts (
      const float (&samples)[ROWS], int first) const
  {
    uint32_t pairs[ROWS / 2][COUNT];

    unrolled<ROWS / 2> (
        [&] (int i) { split (samples[2 * i], samples[2 * i + 1], pairs[i]); });
    unrolled<ROWS / 8 * COUNT> ([&] (int i) {
      const int part = i % COUNT;
      const auto *four = &pairs[i / COUNT * 4];

      shared_at<uint4> (first + 16 * count * (2 * part + i / COUNT)) = {
        four[0][part], four[1][part], four[2][part], four[3][part]
      };
    });
  }

  template <int BANDS>
  __device__ __forceinline__ void run_bands (int step, const Window &window)
  {
    Passes<BANDS, PARTS> passes (lane, newest * step_bytes);
    const int first = window.rows () + lane.result;
    const float gain = term.blur_gain;
    auto at = [&] (int row, int column) -> float2 & {
      return shared_at<float2> (
          first + (int) sizeof (float) * (row * Window::PITCH + column));
    };

    passes.pass_rows (params.row_gain, params.value_parts);
    if (step >= segment.first_blurred ()) {
      passes.pass_columns (oldest);
      if (params.ring_steps > 1)
        add_source<BANDS> (passes, at);
      else if (term.source_gain != 0)
        passes.each_pair ([&] (int row, int column, float one, float other) {
          const float2 start = at (row, column);

          at (row, column) = { fmaf (one, gain, start.x),
            fmaf (other, gain, start.y) };
        });
      else
        passes.each_pair ([&, start = term.start] (
                              int row, int column, float one, float other) {
          at (row, column) = { fmaf (one, gain, start),
            fmaf (other, gain, start) };
        });
    }
    passes.keep_rows (oldest);
    oldest = oldest + 2 < BANDS ? oldest + 1 : 0;
    newest = newest + 1 < params.ring_steps ? newest + 1 : 0;
  }

  /* The blurred rows were read a halo earlier. Lanes from 16 on name the lower
   * eight, as they do in the step's own halves. */
  template <int BANDS, typename At>
  __device__ __forceinline__ void add_source (
      const Passes<BANDS, PARTS> &passes, At at) const
  {
    constexpr int HALO = conv_fused_halo (BANDS);
    const int own_half = threadIdx.x % 32 / 16;
    const int half = own_half - HALO / 8;
    const int slot = newest + (half >> 1);
    const uint32_t first = lane.halves +
        (slot < 0 ? slot + params.ring_steps : slot) * step_bytes +
        16 * (((half & 1) - own_half) * conv_fused_columns (BANDS) + HALO);
    float2 shares[2][4];

    unrolled<8> (
        [&] (int i) { shares[i / 4][i % 4] = { term.start, term.start }; });
    unrolled<PARTS> ([&] (int part) {
      if (part < params.value_parts)
        unrolled<2> ([&] (int block) {
          add_halves (shares[block],
              load_transposed (first +
                  16 * (16 * block + 2 * part * conv_fused_columns (BANDS))));
        });
    });
    passes.each_pair ([&] (int row, int column, float one, float other) {
      const float2 share = shares[column / 16][row / 4 + column / 8 % 2];

      at (row, column) = { fmaf (one, term.blur_gain, share.x),
        fmaf (other, term.blur_gain, share.y) };
    });
  }

  __device__ __forceinline__ void add_halves (
      float2 (&shares)[4], uint4 values) const
  {
    const uint32_t pairs[] = { values.x, values.y, values.z, values.w };

    unrolled<4> ([&] (int i) {
      const float2 pair =
          __half22float2 (*reinterpret_cast<const __half2 *> (&pairs[i]));

      shares[i] = { fmaf (pair.x, term.source_gain, shares[i].x),
        fmaf (pair.y, term.source_gain, shares[i].y) };
    });
  }

  const ConvFusedParams &params;
  const Segment &segment;
  const ConvStripSource &source;
  const ConvStripTerm &term;
  const Team team;
  const int count, left; /* of the columns that it reads */
  const Columns all_columns;
  const int extra; /* this thread's second one, if that is among them */
  const TermReader readers[2];
  const int step_bytes, halves;
  const Lane lane;
  int oldest = 0; /* the slot of the history */
  int newest = 0; /* that of the halves */
};
