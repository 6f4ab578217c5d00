cpu_args = []
cpu_variants = []

# The loops rely on unrolling and on fused multiply-adds in every build type.
row_args = ['-O3', '-ffp-contract=fast', '-fno-trapping-math', '-fno-math-errno']

cpu_variants += static_library('convrows-portable', 'rows.c',
  c_args: row_args,
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
)

if host_machine.cpu_family() == 'x86_64'
  cpu_args += '-DCONV_HAVE_AVX2'
  cpu_variants += static_library('convrows-avx2', 'rows.c',
    c_args: row_args + ['-DCONV_ROWS_AVX2', '-mavx2', '-mfma'],
    dependencies: core_dep,
    gnu_symbol_visibility: 'hidden',
  )
endif

cpu_lib = static_library('convcpu',
  'backend.c',
  'fused.c',
  'recipe.c',
  'scratch.c',
  'stages.c',
  'workers.c',
  c_args: cpu_args,
  link_with: cpu_variants,
  dependencies: core_dep,
  gnu_symbol_visibility: 'hidden',
)

cpu_dep = declare_dependency(link_with: cpu_lib, dependencies: core_dep)
