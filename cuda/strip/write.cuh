/* SPDX-License-Identifier: MIT */

/* Turns columns of filtered terms into codes in a tile, and copies the tile to
 * the frame. */
#pragma once

#include "cuda/strip/segment.cuh"

/* For tiles of ROWS rows. */
template <int ROWS>
class Writer {
public:
  __device__ Writer (const Segment &segment, Team team)
      : target (segment.piece.target), team (team),
        has_residuals (target.has_residuals),
        origin (segment.left * target.step & -16),
        begin (max (segment.left, target.window.x) * target.step - origin),
        end (segment.right * target.step - origin),
        bottom (
            min (STEP * segment.end, target.window.y + target.window.height)),
        pixel (kept ((segment.left + Team::column ()) * target.step - origin)),
        row (kept (Team::first_row ())),
        first_byte (kept ((begin & -16) + 16 * team.first_vector ()))
  {
  }

  /* Whether this thread's column is one to write. */
  __device__ bool has_column () const
  {
    return pixel < end;
  }

  /* They stay in the tile, unless the piece is partial. */
  __device__ __forceinline__ void place_constants () const
  {
#pragma unroll 1
    for (int i = team.index;
        has_column () && i < target.n_constants << has_residuals;
        i += team.count) {
      const bool is_residual = i >= target.n_constants;
      const ConvStripConstant &constant =
          target.constants[is_residual ? i - target.n_constants : i];

      store (find (constant.place), is_residual, [&] (int) {
        return is_residual ? constant.residual : constant.word;
      });
    }
  }

  /* Starts to copy the bytes that are another launch's, to write them back
   * unchanged. They must have arrived before anything is placed. */
  __device__ __forceinline__ void request_frame (int top) const
  {
    each_vector (top, [&] (int, auto each_row) {
      each_row ([] (uint8_t *frame, uint4 &vector) {
        start_copy<uint4> (&vector, frame, true);
      });
    });
  }

  /* Where this thread's sample lies in the tile. */
  __device__ int find (ConvStripPlace place) const
  {
    return place.plane * target.plane_bytes +
        tile_offset<ROWS> (pixel + place.offset);
  }

  /* `shares` are the channel's offset + gain * response, clamped to 0..1.
   * `first` is where its first place lies. */
  __device__ __forceinline__ void place (
      const ConvStripChannel &channel, int first, float (&shares)[ROWS]) const
  {
    if (target.top < 1)
      unrolled<ROWS> (
          [&] (int i) { shares[i] = fminf (shares[i], target.top); });
    if (UNLIKELY (has_residuals))
      place_codes<true> (channel, first, shares);
    place_codes<false> (channel, first, shares);
  }

  __device__ __forceinline__ void flush (int top) const
  {
    each_vector (top, [&] (int byte, auto each_row) {
      const int first = max (begin - byte, 0);
      const int stop = min (end - byte, 16);

      /* Strips with a kernel end in the middle of a vector. */
      if (stop - first == 16)
        each_row ([] (uint8_t *frame, const uint4 &vector) {
          *reinterpret_cast<uint4 *> (frame) = vector;
        });
      else if (stop - first == 8 && first % 8 == 0)
        each_row ([&] (uint8_t *frame, const uint4 &vector) {
          *reinterpret_cast<uint2 *> (frame + first) =
              reinterpret_cast<const uint2 *> (&vector)[first / 8];
        });
      else
        each_row ([&] (uint8_t *frame, const uint4 &vector) {
#pragma unroll 1
          for (int i = first; i < stop; i++)
            frame[i] = reinterpret_cast<const uint8_t *> (&vector)[i];
        });
    });
  }

private:
  /* Calls action (byte, each_row) for this thread's vectors of each plane,
   * which are always the same. each_row (take) calls take (in the frame, in the
   * tile). */
  template <typename Action>
  __device__ __forceinline__ void each_vector (int top, Action action) const
  {
    each_vector_of (
        target.planes[0].rows, target.planes[0].stride, 0, top, action);
#pragma unroll 1
    for (int i = 1; i < target.n_planes << has_residuals; i++) {
      const ConvStripTargetPlane &plane =
          target.planes[i < target.n_planes ? i : i - target.n_planes];

      each_vector_of (
          plane.rows + (i < target.n_planes ? 0 : plane.to_residual),
          plane.stride, i * target.plane_bytes, top, action);
    }
  }

  template <typename Action>
  __device__ __forceinline__ void each_vector_of (
      uint8_t *rows, int stride, int tile, int top, Action action) const
  {
    const bool is_whole = top >= target.window.y && top + ROWS <= bottom;

#pragma unroll 1
    for (int byte = first_byte; byte < end; byte += 16 * team.vector_step ()) {
      uint8_t *frame = rows + (unsigned) (origin + byte);
      const int place = tile + PANEL * row + tile_offset<ROWS> (byte);

      action (byte, [&] (auto take) {
        unrolled<ROWS / Team::ROWS_APART> ([&] (int i) {
          const int y = top + row + Team::ROWS_APART * i;

          if (is_whole || (y >= target.window.y && y < bottom))
            take (step_over (frame, y, stride),
                shared_at<uint4> (place + PANEL * Team::ROWS_APART * i));
        });
      });
    }
  }

  /* word (row) gives a sample in its low bits. */
  template <typename Word>
  __device__ __forceinline__ void store (
      int offset, bool is_residual, Word word) const
  {
    uint8_t *at = tile_memory () + offset +
        (is_residual ? target.n_planes * target.plane_bytes : 0);

    if (target.sample_bytes == 1 || is_residual)
      unrolled<ROWS> ([&] (int i) { at[PANEL * i] = (uint8_t) word (i); });
    else
      unrolled<ROWS> ([&] (int i) {
        *reinterpret_cast<uint16_t *> (at + PANEL * i) = (uint16_t) word (i);
      });
  }

  template <bool IS_RESIDUAL>
  __device__ __forceinline__ void place_codes (const ConvStripChannel &channel,
      int offset, const float (&shares)[ROWS]) const
  {
    const float levels =
        target.levels * (IS_RESIDUAL ? CONV_RESIDUAL_STEPS : 1);
    uint32_t words[ROWS];

    unrolled<ROWS> ([&] (int i) {
      words[i] = __float_as_uint (fmaf (shares[i], levels, WHOLE));
    });
    if (!IS_RESIDUAL && target.shift > 0)
      unrolled<ROWS> ([&] (int i) { words[i] <<= target.shift; });
#pragma unroll 1
    for (int i = 1;; offset = find (channel.places[i++])) {
      store (offset, IS_RESIDUAL, [&] (int row) { return words[row]; });
      if (i >= channel.n_places)
        return;
    }
  }

  const ConvStripTarget &target;
  const Team team;
  const bool has_residuals;
  /* The tile's first byte in a row of the frame, and the tile's bytes to write.
   */
  const int origin, begin, end;
  const int bottom;
  const int pixel;           /* this thread's first byte in the tile */
  const int row, first_byte; /* of its first vector */
};
