/* SPDX-License-Identifier: MIT */

/* Writes a segment of the frame from the filtered pictures. A warp interpolates
 * a block of each step: down the columns of values, and then along the rows. */
#pragma once

#include "cuda/paths/downsampled/spline.cuh"
#include "cuda/strip/terms.cuh"
#include "cuda/strip/window.cuh"

/* For the blocks from the column `left` on. Of the four lanes in a quad, each
 * gets the patch below the one before. */
class Interpolator {
public:
  /* A lane's part of a chunk of values: by eight lines, and by eight values. */
  struct Values {
    Halves of[2][2];
  };

  __device__ __forceinline__ Interpolator (
      const ConvDownsampledGrid &grid, int left)
      : grid (grid),
        across_fragments (grid.across.spline
                ->expand_across[(left & ((1 << grid.across.shift) - 1)) /
                    PATCH])
  {
    const int lead = conv_downsampled_lead (grid.down.shift);
    const int column = (left >> grid.across.shift) -
        conv_downsampled_lead (grid.across.shift) - grid.across.first_filtered +
        lane_index () / 4;

    /* Lines past those that have a weight need not exist. */
    set_all (offsets, [&] (int i) {
      const int line =
          min (4 * i + lane_index () % 4, (STEP >> grid.down.shift) + lead - 1);

      return pinned (
          (line - lead - grid.down.first_filtered) * grid.pitch + column);
    });
  }

  __device__ __forceinline__ void load_weights ()
  {
    set_all (down,
        [&] (int i) { return Weights (grid.down.spline->expand_down[i]); });
    set_all (across, [&] (int i) { return Weights (across_fragments[0][i]); });
  }

  __device__ __forceinline__ void read (
      int picture, int step, Values &values, int first = 0) const
  {
    const int top =
        (picture * grid.down.n_filtered + step * (STEP >> grid.down.shift)) *
            grid.pitch +
        first;
    auto read_line = [&] (int i) {
      const uint32_t *from = grid.filtered + (unsigned) (top + offsets[i]);

      values.of[i / 2][0].pairs[i % 2] = from[0];
      values.of[i / 2][1].pairs[i % 2] = from[8];
    };

    unrolled<2> (read_line);
    if (has_more_lines ())
      unrolled<2> ([&] (int i) { read_line (2 + i); });
  }

  /* `values` are the first chunk. With the smallest cells there is a second. */
  __device__ __forceinline__ void interpolate (
      const Values &values, int picture, int step, Patch &samples) const
  {
    Sums sums[2][2] = {};

    add_chunk (values, across, sums);
    if (UNLIKELY (grid.across.shift < 2)) {
      Values more = {};

      read (picture, step, more, CHUNK);
      add_chunk (more,
          { Weights (across_fragments[1][0]),
              Weights (across_fragments[1][1]) },
          sums);
    }
    set_all (samples, [&] (int i) {
      const int x = i % PATCH;
      const int y = i / PATCH;

      return sums[x / 2][y / 2][x % 2 * 2 + y % 2];
    });
  }

private:
  /* Than eight, for a step. */
  __device__ bool has_more_lines () const
  {
    return grid.down.shift < 3;
  }

  __device__ __forceinline__ void interpolate_down (
      const Values &values, uint4 (&parts)[2]) const
  {
    Sums sums[2] = {};
    auto add = [&] (int eight, const uint4 &weights) {
      unrolled<2> ([&] (int i) {
        multiply_add (sums[i], weights, values.of[eight][i]);
      });
    };

    add (0, down[0].low);
    if (has_more_lines ()) {
      add (1, down[1].low);
      add (1, down[1].high);
    }
    add (0, down[0].high);
    split_sums (1, [&] (int i) { return &sums[i % 2][i / 2 * 2]; }, parts);
  }

  /* The sums are by pair of a patch's columns, and by pair of its rows. */
  __device__ __forceinline__ void add_chunk (const Values &values,
      const Weights (&weights)[2], Sums (&sums)[2][2]) const
  {
    uint4 parts[2];
    const uint4 &high = parts[0];
    const uint4 &low = parts[1];

    interpolate_down (values, parts);
    unrolled<2> ([&] (int i) {
      multiply_add (sums[i], weights[i].low, high);
      multiply_add (sums[i], weights[i].high, low);
      multiply_add (sums[i], weights[i].high, high);
    });
  }

  const ConvDownsampledGrid &grid;
  const ConvSplitFragment (*const across_fragments)[2];
  int offsets[4]; /* of this lane's lines, in step 0 of the first picture */
  Weights down[2], across[2];
};

/* Without SOURCE, no term takes from the unblurred picture. */
template <typename Form, bool SOURCE, bool KERNEL>
class Expansion {
public:
  __device__ Expansion (const ConvDownsampledGrid &grid, const Segment &segment)
      : segment (segment), piece (segment.piece), source (piece.source),
        left (BLOCK * warp_index ()),
        x (pinned (segment.blurred_left () + left + lane_index () / 4 * PATCH)),
        row (pinned (lane_index () % 4 * PATCH)),
        columns (source, x, Form::has_words (source)),
        interpolator (grid, segment.blurred_left () + left)
  {
    if (!SOURCE)
      interpolator.load_weights ();
  }

  __device__ __forceinline__ void write ()
  {
    if (left >= BLOCK * segment.count_blocks ())
      return;
    read (0, segment.first, next);
#pragma unroll 1
    for (int step = segment.first; step < segment.end; step++) {
      if (SOURCE)
        start_with_source (step);
#pragma unroll 1
      for (int i = has_residuals (
               piece.target, { segment.left + left, STEP * step, BLOCK, STEP });
          i >= 0; i--)
        write_patch<Form> (
            piece, x, STEP * step + row, i > 0, [&] (int term, Patch &sums) {
              blur (term, step, i > 0 ? step : min (step + 1, segment.end - 1),
                  sums);
            });
    }
  }

  __device__ __forceinline__ void convolve ()
  {
    const Window window (segment);

#pragma unroll 1
    for (int step = segment.first_blurred (); step < segment.end; step++) {
      if (left < BLOCK * segment.count_blocks ())
        fill_windows (window, step);
      window.complete (step);
      if (step >= segment.first)
        window.finish<Form, false> (step);
      __syncthreads ();
    }
  }

private:
  struct alignas (KERNEL ? 8 : 16) Row {
    float of[PATCH];
  };

  /* Where a thread keeps a row of its patch in shared memory. With a kernel,
   * that is in the window. */
  __device__ __forceinline__ int find_stash (int term, int line) const
  {
    if (KERNEL)
      return source.terms[term].window + (row + line) * piece.window_pitch +
          (x - segment.blurred_left ()) * (int) sizeof (float);
    return ((PATCH * term + line) * WIDTH + (int) threadIdx.x) *
        (int) sizeof (Row);
  }

  /* value (i) gives each sample. */
  template <typename Value>
  __device__ __forceinline__ void stash (int term, Value value) const
  {
    unrolled<PATCH> ([&] (int line) {
      Row four;

      set_all (four.of, [&] (int i) { return value (PATCH * line + i); });
      shared_at<Row> (find_stash (term, line)) = four;
    });
  }

  __device__ __forceinline__ void unstash (int term, Patch &samples) const
  {
    unrolled<PATCH> ([&] (int line) {
      const Row four = shared_at<Row> (find_stash (term, line));

      unrolled<PATCH> ([&] (int i) { samples[PATCH * line + i] = four.of[i]; });
    });
  }

  /* The spline's weights take too many registers to keep them meanwhile. */
  __device__ __forceinline__ void start_with_source (int step)
  {
    const int y = STEP * step + (KERNEL ? CONV_STRIP_MARGIN : 0) + row;

    if (!KERNEL || piece.source_terms) {
      const Codes<Form> codes (Origin (source, columns, y));

      Terms<Form> (source, codes, columns, y)
          .each (Form::TERMS == 1 ? 1 : piece.source_terms,
              [&] (int index, const Patch &values) {
                const ConvStripTerm &term = source.terms[index];

                stash (index, [&] (int i) {
                  return fmaf (values[i], term.source_gain, term.start);
                });
              });
    }
    interpolator.load_weights ();
  }

  /* For a term that is not blurred, any will do. */
  __device__ int find_picture (int term) const
  {
    return !SOURCE || Form::BLURS_ALL ? term
                                      : max (source.terms[term].picture, 0);
  }

  __device__ __forceinline__ void read (
      int term, int step, Interpolator::Values &values) const
  {
    interpolator.read (find_picture (term), step, values);
  }

  /* Each term's values are on their way while the one before is taken. */
  __device__ __forceinline__ void blur (
      int index, int step, int next_step, Patch &sums)
  {
    const ConvStripTerm &term = source.terms[index];
    const bool is_last = index + 1 == Form::n_terms (source);
    const Interpolator::Values values = next;
    Patch shares;

    read (is_last ? 0 : index + 1, is_last ? next_step : step, next);
    if (SOURCE && !Form::BLURS_ALL && term.picture == CONV_NOT_BLURRED)
      return unstash (index, sums);
    interpolator.interpolate (values, find_picture (index), step, sums);
    if (!SOURCE || term.source_gain == 0)
      return set_all (sums,
          [&] (int i) { return fmaf (sums[i], term.blur_gain, term.start); });
    unstash (index, shares);
    set_all (sums,
        [&] (int i) { return fmaf (sums[i], term.blur_gain, shares[i]); });
  }

  __device__ __forceinline__ void fill_windows (const Window &window, int step)
  {
    if (window.is_moved_up (row))
      Form::each (Form::n_terms (source), [&] (int term) {
        unrolled<PATCH> (
            [&] (int line) { window.move_up<Row> (find_stash (term, line)); });
      });
    read (0, step, next);
    start_with_source (step);
    Form::each (Form::n_terms (source), [&] (int term) {
      Patch sums;

      blur (term, step, step, sums);
      stash (term, [&] (int i) { return sums[i]; });
    });
  }

  const Segment &segment;
  const ConvStripPiece &piece;
  const ConvStripSource &source;
  const int left; /* of the warp's block in the strip */
  const int x,
      row; /* of the lane's blurred patch: in the frame, and in a step */
  const Columns columns;
  Interpolator interpolator;
  Interpolator::Values next = {};
};

template <typename Form, bool SOURCE, bool KERNEL = false>
__device__ __forceinline__ void
expand_segment (const ConvExpandParams &params)
{
  const Segment segment (params.walk);
  Expansion<Form, SOURCE, KERNEL> expansion (params.grid, segment);

  start_piece (params.walk.is_independent);
  if (!segment.is_empty ()) {
    segment.fill ();
    if constexpr (KERNEL)
      expansion.convolve ();
    else
      expansion.write ();
  }
  end_piece ();
}
