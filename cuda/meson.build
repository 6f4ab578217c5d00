cuda_option = get_option('cuda')
nvcc = find_program(get_option('nvcc'), '/usr/local/cuda/bin' / get_option('nvcc'),
  required: cuda_option)
have_cuda = nvcc.found()

if have_cuda
  # Meson would take the copyright year for the version.
  nvcc_banner = run_command(nvcc, '--version', check: true).stdout()
  nvcc_version = nvcc_banner.split('release ')[1].split(',')[0]
  if nvcc_version.version_compare('< 12')
    too_old = 'nvcc @0@ is too old for the CUDA backend, which needs 12'.format(nvcc_version)
    assert(not cuda_option.enabled(), too_old)
    warning(too_old)
    have_cuda = false
  endif
endif

cuda_sources = files('disabled.c')
cuda_deps = [core_dep]

if have_cuda
  # nvcc may be a link or a wrapper script, so ask it where its toolkit is.
  nvcc_setup = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null',
    check: true).stderr()
  toolkit_bin = nvcc_setup.split('_HERE_=')[1].split('\n')[0]
  toolkit_args = []
  if nvcc_setup.contains('INCLUDES="-I')
    toolkit_args += '-isystem' + nvcc_setup.split('INCLUDES="-I')[1].split('"')[0]
  endif
  cc.check_header('cuda.h', args: toolkit_args, required: true)

  subdir('modules')
  cuda_sources = embedded_kernels + files(
    'matrix/backend.c',
    'matrix/launch.c',
    'runtime/context.c',
    'runtime/device.c',
    'runtime/driver.c',
    'runtime/module.c',
    'runtime/transfer.c',
    'runtime/upload.c',
  )
  video_sources = files(
    'backend.c',
    'blend/blend.c',
    'blend/parts.c',
    'blend/weight_planes.c',
    'common/binding.c',
    'common/scratch.c',
    'common/segments.c',
    'common/tile_set.c',
    'common/tiled.c',
    'effect/effect.c',
    'paths/conv2d_f32/path.c',
    'paths/conv2d_mma_f16/path.c',
    'paths/conv2d_mma_i8/path.c',
    'paths/downsampled/fragments.c',
    'paths/downsampled/grid.c',
    'paths/downsampled/launch.c',
    'paths/downsampled/tiles.c',
    'paths/downsampled/path.c',
    'paths/fused_mma/path.c',
    'paths/general/path.c',
    'paths/pixel/formats.c',
    'paths/pixel/path.c',
    'paths/pixel/terms.c',
    'paths/separable_mma/batch.c',
    'paths/separable_mma/path.c',
    'paths/separable_mma/plane.c',
    'paths/separable_mma/weighted.c',
    'paths/table.c',
    'runtime/pinned.c',
    'runtime/pipeline.c',
    'runtime/staging.c',
    'strip/batch.c',
    'strip/forms.c',
    'strip/piece.c',
    'strip/terms.c',
    'survey/survey.c',
    'sweep.c',
  )
  cuda_sources += get_option('plugin') ? video_sources : []
  cuda_deps += [
    dependency('gmodule-no-export-2.0', include_type: 'system'),
    declare_dependency(compile_args: toolkit_args),
  ]
endif

# Cutting a frame into bands needs no CUDA, so every build tests it.
cuda_lib = static_library('convcuda', cuda_sources, 'runtime/bands.c',
  dependencies: cuda_deps,
  gnu_symbol_visibility: 'hidden',
)

cuda_dep = declare_dependency(link_with: cuda_lib, dependencies: cuda_deps)
