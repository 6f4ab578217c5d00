/* SPDX-License-Identifier: MIT */

/* Writes a segment of the frame from the filtered pictures. */
#pragma once

#include "cuda/paths/downsampled/lines.cuh"
#include "cuda/strip/walk.cuh"

/* With a kernel. This is a Blur for cuda/strip/walk.cuh. */
class Interpolation {
public:
  __device__ Interpolation (
      const ConvDownsampledGrid &grid, const Segment &segment, Team team)
      : segment (segment), team (team),
        all_columns (segment.piece.source, segment.blurred_left (), WIDTH),
        lines (grid, segment, segment.end - segment.first_blurred ())
  {
    lines.fill ();
  }

  __device__ int first_step () const
  {
    return segment.first_blurred ();
  }

  __device__ const Columns &columns () const
  {
    return all_columns;
  }

  __device__ void request (int /* step */, const Copier & /* copier */) const
  {
  }

  __device__ void read (int /* step */) const
  {
  }

  __device__ __forceinline__ void run (int step, const Window &window) const
  {
    Samples samples;

    lines.interpolate (team.index, step, Team::column (), samples);
    if (segment.piece.source.terms[team.index].source_gain != 0)
      unrolled<STEP> ([&] (int i) { samples[i] += window.at (i); });
    window.write (samples);
  }

private:
  const Segment &segment;
  const Team team;
  const Columns all_columns;
  const Lines lines;
};

/* Without a kernel, a thread needs no other's column. It takes the terms one
 * after the other, and two steps of each at once. */
template <bool WEIGHTS, bool SOURCE, bool MAPS>
class Expansion {
public:
  static constexpr int ROWS = CONV_EXPAND_ROWS;
  static constexpr int STEPS = ROWS / STEP;

  __device__ Expansion (const ConvDownsampledGrid &grid, const Segment &segment)
      : segment (segment), piece (segment.piece), writer (segment, ONLY_TEAM),
        lines (grid, segment,
            (segment.end - segment.first + STEPS - 1) / STEPS * STEPS),
        columns (piece.source, SOURCE ? segment.left : 0, SOURCE ? WIDTH : 1)
  {
  }

  __device__ __forceinline__ void run () const
  {
    request_source (segment.first);
    segment.fill ();
    lines.fill ();
#pragma unroll 1
    for (int step = segment.first; step < segment.end; step += STEPS) {
      if (UNLIKELY (piece.target.is_partial))
        writer.request_frame (STEP * step);
      finish_copies ();
      if (step == segment.first || piece.target.is_partial)
        writer.place_constants ();
      if (writer.has_column ())
        place_terms (step);
      __syncthreads ();
      request_source (step + STEPS);
      writer.flush (STEP * step);
    }
  }

private:
  using Column = float[ROWS];

  __device__ __forceinline__ void request_source (int step) const
  {
    if (SOURCE && step < segment.end)
      Copier (piece.source, columns, ONLY_TEAM, piece.source.n_planes)
          .request<STEPS> (STEP * step, piece.source_tile, piece.tile_bytes);
  }

  __device__ __forceinline__ void add_source (
      const ConvStripTerm &term, int step, Column &column) const
  {
    const TermReader reader (
        piece.source, term, columns, segment.left + (int) threadIdx.x);

    unrolled<STEPS> ([&] (int i) {
      Samples samples;

      reader.read<MAPS> (
          tile_memory () + piece.source_tile + i * piece.tile_bytes,
          STEP * (step + i), samples);
      unrolled<STEP> ([&] (int row) {
        column[STEP * i + row] +=
            fmaf (samples[row], term.source_gain, term.start);
      });
    });
  }

  __device__ __forceinline__ void place_terms (int step) const
  {
    Column inverses = {}; /* of the latest weight */

#pragma unroll 1
    for (int index = 0; index < piece.source.n_terms; index++) {
      const ConvStripTerm &term = piece.source.terms[index];
      const ConvStripChannel &channel = piece.target.channels[index];
      Column column;

      lines.interpolate (index, step, threadIdx.x, column);
      if (SOURCE && term.source_gain != 0)
        add_source (term, step, column);
      if (WEIGHTS)
        divide_column (term, channel, column, inverses);
      else
        finish_column (channel, column);
      if (channel.n_places > 0)
        writer.place (channel, writer.find (channel.places[0]), column);
    }
  }

  static __device__ __forceinline__ void finish_column (
      const ConvStripChannel &channel, Column &column)
  {
    if (channel.response == CONV_RESPONSE_ABSOLUTE)
      unrolled<ROWS> ([&] (int i) { column[i] = fabsf (column[i]); });
    unrolled<ROWS> ([&] (int i) {
      column[i] = __saturatef (fmaf (column[i], channel.gain, channel.offset));
    });
  }

  /* What is divided has its gain already, unless it is a weight itself. */
  static __device__ __forceinline__ void divide_column (
      const ConvStripTerm &term, const ConvStripChannel &channel,
      Column &column, Column &inverses)
  {
    if (term.divisor == CONV_NO_TERM)
      unrolled<ROWS> ([&] (int i) { inverses[i] = channel.gain; });
    else if (term.kind == CONV_TERM_WEIGHT)
      unrolled<ROWS> ([&] (int i) { inverses[i] *= channel.gain; });
    if (term.kind != CONV_TERM_WEIGHT)
      return unrolled<ROWS> ([&] (int i) {
        column[i] = __saturatef (fmaf (column[i], inverses[i], channel.offset));
      });
    unrolled<ROWS> ([&] (int i) {
      const float weight = column[i];

      column[i] = __saturatef (fmaf (weight, inverses[i], channel.offset));
      inverses[i] = reciprocal (weight);
    });
  }

  const Segment &segment;
  const ConvStripPiece &piece;
  const Writer<ROWS> writer;
  const Lines lines;
  const Columns columns;
};

template <bool WEIGHTS, bool SOURCE, bool MAPS>
__device__ __forceinline__ void
expand_segment (const ConvExpandParams &params)
{
  const Segment segment (params.walk);

  start_walk (params.walk);
  if (!segment.is_empty ())
    Expansion<WEIGHTS, SOURCE, MAPS> (params.grid, segment).run ();
  end_walk ();
}

template <bool MAPS>
__device__ __forceinline__ void
expand_and_convolve (const ConvExpandParams &params)
{
  walk<MAPS, false, Interpolation> (params.walk, params.grid);
}
