cpu_args = []
cpu_variants = []

# The loops rely on unrolling in every build type. Their speed varies by some percent
# with their place in a cache line, so that must not depend on what is linked before them.
vector_args = ['-O3', '-fno-trapping-math', '-fno-math-errno', '-falign-functions=64']

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  cpu_args += '-DCONV_HAVE_X86'
  instruction_sets += {
    'avx2': ['-DCONV_BUILT_FOR_AVX2', '-mavx2', '-mfma'],
    'avx512': ['-DCONV_BUILT_FOR_AVX512', '-mfma', '-mavx512bw', '-mavx512dq', '-mavx512vl',
      '-mavx512vbmi', '-mavx512vnni', '-mprefer-vector-width=512'],
  }
endif

# Sums rely on fused multiply-adds. Elsewhere the compiler could fuse a loop
# and its tail differently, and windows would change bytes.
contractions = {
  'fast': files('dsp/cells.c', 'dsp/codes.c', 'dsp/int16.c', 'dsp/rows.c', 'dsp/store.c'),
  'off': files('dsp/alpha.c', 'dsp/load.c', 'dsp/paint.c'),
}
foreach isa, isa_args : instruction_sets
  foreach contraction, sources : contractions
    cpu_variants += static_library('convdsp-@0@-@1@'.format(isa, contraction), sources,
      c_args: vector_args + isa_args + ['-ffp-contract=' + contraction, '-falign-loops=64'],
      dependencies: core_dep,
      gnu_symbol_visibility: 'hidden',
    )
  endforeach
endforeach

cpu_variants += static_library('convblend',
  'blend.c',
  'effect/paint.c',
  'effect/rows.c',
  'matrix/pairs.c',
  'paths/general/convolve.c',
  'tiles.c',
  'weights.c',
  c_args: vector_args + ['-ffp-contract=off'],
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
)

cpu_lib = static_library('convcpu',
  'backend.c',
  'crew.c',
  'dsp/dsp.c',
  'effect/strips.c',
  'matrix/backend.c',
  'matrix/tile.c',
  'paths/channels.c',
  'paths/downsampled/blur.c',
  'paths/downsampled/expand.c',
  'paths/downsampled/finish.c',
  'paths/downsampled/path.c',
  'paths/downsampled/reduce.c',
  'paths/downsampled/tasks.c',
  'paths/general/path.c',
  'paths/general/samples.c',
  'paths/int16_taps.c',
  'paths/line_buffer.c',
  'paths/lines_f32.c',
  'paths/lines_i16.c',
  'paths/pointwise.c',
  'paths/runs.c',
  'scratch.c',
  'survey.c',
  c_args: cpu_args,
  link_with: cpu_variants,
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
)

cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: core_dep)
