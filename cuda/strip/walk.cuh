/* SPDX-License-Identifier: MIT */

/* Walks down a segment, with a team of threads for each term. A step's rows
 * arrive while the step before is filtered, and leave while the next is read.
 *
 * A Blur has these members, which all threads call:
 * - first_step (): the first step for which it needs the calls below.
 * - columns (): the columns that tiles hold.
 * - request (step, copier): starts to copy what it needs for a step.
 * - read (step): takes that, once it has arrived.
 * - run (step, window): adds the blurred term to the source's share in the
 *   window. */
#pragma once

#include "cuda/strip/window.cuh"
#include "cuda/strip/write.cuh"

/* All that a team does after the blur. */
class Finish {
public:
  __device__ Finish (const Segment &segment, Team team,
      const Writer<STEP> &writer, const Window &window)
      : segment (segment), team (team), writer (writer), window (window),
        channel (segment.piece.target.channels[team.index]),
        first_place (kept (writer.find (channel.places[0])))
  {
  }

  __device__ __forceinline__ void run () const
  {
    const int divisor = segment.piece.source.terms[team.index].divisor;
    Samples samples;

    if (segment.piece.target.is_partial)
      writer.place_constants ();
    if (!writer.has_column () || channel.n_places == 0)
      return;
    window.read (samples);
    if (divisor != CONV_NO_TERM) {
      Samples weights;

      window.read_divisor (team.index - divisor, weights);
      unrolled<STEP> ([&] (int i) { samples[i] *= reciprocal (weights[i]); });
    } else if (channel.response == CONV_RESPONSE_ABSOLUTE) {
      unrolled<STEP> ([&] (int i) { samples[i] = fabsf (samples[i]); });
    }
    unrolled<STEP> ([&] (int i) {
      samples[i] =
          __saturatef (fmaf (samples[i], channel.gain, channel.offset));
    });
    writer.place (channel, first_place, samples);
  }

private:
  const Segment &segment;
  const Team team;
  const Writer<STEP> &writer;
  const Window &window;
  const ConvStripChannel &channel;
  const int first_place;
};

/* The share of the unblurred picture in a term. */
template <bool MAPS>
class SourceShare {
public:
  __device__ SourceShare (
      const Segment &segment, Team team, const Columns &columns)
      : segment (segment), piece (segment.piece),
        term (piece.source.terms[team.index]),
        reader (piece.source, term, columns,
            segment.blurred_left () + Team::column ())
  {
  }

  __device__ __forceinline__ void request (int step, const Copier &copier) const
  {
    if (piece.uses_source && step >= segment.first_blurred ())
      copier.request<1> (segment.blurred_top (step), piece.source_tile);
  }

  __device__ __forceinline__ void place (int step, const Window &window) const
  {
    Samples samples;

    if (!piece.uses_source || term.source_gain == 0 ||
        step < segment.first_blurred ())
      return;
    reader.read<MAPS> (tile_memory () + piece.source_tile,
        segment.blurred_top (step), samples);
    unrolled<STEP> ([&] (int i) {
      samples[i] = fmaf (samples[i], term.source_gain, term.start);
    });
    window.write (samples);
  }

private:
  const Segment &segment;
  const ConvStripPiece &piece;
  const ConvStripTerm &term;
  const TermReader reader;
};

template <bool MAPS, typename Blur>
__device__ __forceinline__ void
walk_steps (const Segment &segment, Team team, Blur &&blur)
{
  const Writer<STEP> writer (segment, team);
  const bool is_partial = segment.piece.target.is_partial;
  const Window window (segment, team.index, Team::column ());
  const SourceShare<MAPS> source (segment, team, blur.columns ());
  const Finish finish (segment, team, writer, window);
  const Copier copier (segment.piece.source, blur.columns (), team,
      segment.piece.source.n_planes);

  blur.request (blur.first_step (), copier);
  source.request (blur.first_step (), copier);
  if (!is_partial)
    writer.place_constants ();
  window.start (Team::column ());
  segment.fill ();
#pragma unroll 1
  for (int step = blur.first_step ();; step++) {
    finish_copies ();
    if (step > segment.first)
      writer.flush (STEP * (step - 1));
    if (step == segment.end)
      return;
    if (step >= segment.first) {
      window.advance ();
      if (UNLIKELY (is_partial))
        writer.request_frame (STEP * step);
    }
    blur.read (step);
    source.place (step, window);
    finish_copies ();
    if (step + 1 < segment.end) {
      blur.request (step + 1, copier);
      source.request (step + 1, copier);
    }
    blur.run (step, window);
    if (step >= segment.first) {
      window.extend (step);
      __syncthreads ();
      finish.run ();
    }
  }
}

/* The reduction tells the compiler that a warp's lanes agree. */
__device__ __forceinline__ Team
find_team ()
{
#if __CUDA_ARCH__ >= 800
  return { __reduce_max_sync (~0U, (int) threadIdx.x / WIDTH),
    (int) blockDim.x / WIDTH };
#else
  return { (int) threadIdx.x / WIDTH, (int) blockDim.x / WIDTH };
#endif
}

template <bool MAPS, bool IS_ALONE, typename Blur, typename BlurParams>
__device__ __forceinline__ void
walk (const ConvStripWalk &params, const BlurParams &blur_params)
{
  const Team team = IS_ALONE ? ONLY_TEAM : find_team ();
  const Segment segment (params);

  start_walk (params);
  if (!segment.is_empty ())
    walk_steps<MAPS> (segment, team, Blur (blur_params, segment, team));
  end_walk ();
}
