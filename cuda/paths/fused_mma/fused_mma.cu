/* SPDX-License-Identifier: MIT */

/* A color step, weights, a blur and a small kernel in one pass, in any format,
 * on the tensor cores. */

#include "cuda/paths/fused_mma/blur.cuh"
#include "cuda/strip/terms.cuh"

/* A thread reads one patch of each step, and makes the terms' halves of it. */
template <typename Form>
class Input {
public:
  __device__ Input (const ConvFusedParams &params, const Segment &segment)
      : params (params), source (segment.piece.source),
        columns (source,
            segment.blurred_left () - conv_fused_halo (params.bands) +
                column (),
            Form::has_words (source))
  {
    const int halo = conv_fused_halo (params.bands);
    const int row = lane_index () / 8 * PATCH;

    y = pinned (segment.blurred_top (0) + halo + row);
    place = pinned (row * params.pitch + 2 * column ());
    end = pinned (column () < BLOCK * segment.count_blocks () + 2 * halo
            ? segment.end
            : INT32_MIN);
  }

  __device__ __forceinline__ Codes<Form> request (int step) const
  {
    if (step >= end)
      return {};
    return Codes<Form> (Origin (source, columns, STEP * step + y));
  }

  /* `slot` is the step's place in the rings. */
  __device__ __forceinline__ void convert (
      const Codes<Form> &codes, int step, int slot) const
  {
    if (step >= end)
      return;
    Terms<Form> (source, codes, columns, STEP * step + y)
        .split_each ((1U << Form::n_terms (source)) - 1, params.value_parts,
            [&] (int term, int part, int i, uint2 four) {
              const ConvFusedHalves &halves = params.halves[term];

              shared_at<uint2> (halves.first + slot * halves.step_bytes +
                  (STEP * part + i) * params.pitch + place) = four;
            });
  }

private:
  /* A warp takes a block, so few warps meet the frame's sides. */
  static __device__ int column ()
  {
    return (int) threadIdx.x / 32 * BLOCK + lane_index () % 8 * PATCH;
  }

  const ConvFusedParams &params;
  const ConvStripSource &source;
  const Columns columns;
  int y;     /* of its patch in step 0 */
  int place; /* among a step's halves */
  int end;   /* of the steps that it reads */
};

/* A step's codes arrive while the step before is blurred, and are converted
 * while that one is written. */
template <typename Form>
__device__ __forceinline__ void
walk (const ConvFusedParams &params, const Segment &segment)
{
  const Input<Form> input (params, segment);
  const Window window (segment);
  Blur<Form> blur (params, segment, window);
  Codes<Form> codes = input.request (blur.first_step ());

  blur.copy_taps ();
  segment.fill ();
#pragma unroll 1
  for (int step = blur.first_step ();; step++) {
    input.convert (codes, step, blur.slot ());
    if (step > segment.first)
      window.finish<Form> (step - 1);
    if (step == segment.end)
      return;
    finish_copies ();
    codes = input.request (step + 1);
    blur.run (step);
    window.complete (step);
  }
}

#define INSTANCE(name, ...) \
  extern "C" __global__ void __launch_bounds__ (CONV_FUSED_THREADS, 1) \
      fused_##name (const __grid_constant__ ConvFusedParams params) \
  { \
    const Segment segment (params.walk); \
\
    start_piece (params.walk.is_independent); \
    if (!segment.is_empty ()) \
      walk<Form<__VA_ARGS__>> (params, segment); \
    end_piece (); \
  }

CONV_STRIP_USUAL_FORMS (INSTANCE)
