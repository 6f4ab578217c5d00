cpu_args = []
cpu_variants = []

# The loops rely on unrolling in every build type. Their speed varies by some percent
# with their place in a cache line, so that must not depend on what is linked before them.
vector_args = ['-O3', '-fno-trapping-math', '-fno-math-errno', '-falign-functions=64']

instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  cpu_args += '-DCONV_HAVE_AVX2'
  instruction_sets += {'avx2': ['-DCONV_ROWS_AVX2', '-mavx2', '-mfma']}
endif

# Sums rely on fused multiply-adds. Elsewhere the compiler could fuse a loop
# and its tail differently, and windows would change bytes. The short loops
# of samples.c are faster at the start of a cache line.
foreach isa, isa_args : instruction_sets
  foreach name, own_args : {
    'alpha': ['-ffp-contract=off'],
    'paint': ['-ffp-contract=off'],
    'rows': ['-ffp-contract=fast'],
    'samples': ['-ffp-contract=off', '-falign-loops=64'],
  }
    cpu_variants += static_library('conv@0@-@1@'.format(name, isa), 'dsp' / name + '.c',
      c_args: vector_args + isa_args + own_args,
      dependencies: core_dep,
      gnu_symbol_visibility: 'hidden',
    )
  endforeach
endforeach

if 'avx2' in instruction_sets
  cpu_variants += static_library('convint16', 'dsp/int16.c',
    c_args: vector_args + instruction_sets['avx2'],
    dependencies: core_dep,
    gnu_symbol_visibility: 'hidden',
  )
endif

cpu_variants += static_library('convblend',
  'blend.c',
  'effect/paint.c',
  'effect/rows.c',
  'tiles.c',
  'weights.c',
  c_args: vector_args + ['-ffp-contract=off'],
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
)

cpu_lib = static_library('convcpu',
  'backend.c',
  'dsp/dsp.c',
  'dsp/samples_plain.c',
  'matrix/backend.c',
  'matrix/tile.c',
  'paths/general.c',
  'paths/int16_taps.c',
  'paths/line_buffer.c',
  'paths/lines_f32.c',
  'paths/lines_i16.c',
  'scratch.c',
  'survey.c',
  c_args: cpu_args,
  link_with: cpu_variants,
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
)

cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: core_dep)
