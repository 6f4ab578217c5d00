# Custom targets, because Meson's own CUDA support misses header dependencies,
# adds -G to debug builds and links the CUDA runtime.

wanted_archs = get_option('cuda-archs')
if 'native' in wanted_archs
  nvidia_smi = find_program('nvidia-smi', required: false, native: true)
  capabilities = []
  if nvidia_smi.found()
    query = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader',
      check: false)
    capabilities = query.returncode() == 0 ? query.stdout().split() : []
  endif
  foreach capability : capabilities
    if capability.version_compare('>= 7.5')
      wanted_archs += capability.replace('.', '')
    else
      warning('The kernels need compute capability 7.5, and a card here has ' + capability)
    endif
  endforeach
  if wanted_archs == ['native']
    message('Found no card to build for, so building for sm_80')
    wanted_archs += '80'
  endif
endif

known_archs = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
cuda_archs = []
# As scripts/compile_module.sh takes them. The kernels differ only at 80 and 90.
targets = []
ptx_arch = '80'
foreach arch : wanted_archs
  code = arch.split(':')[-1]
  if arch == 'native' or arch in cuda_archs
    continue
  elif not known_archs.contains('sm_' + code)
    warning('nvcc @0@ does not know sm_@1@, which gets no machine code'.format(nvcc_version, code))
    continue
  endif
  cuda_archs += arch
  if arch.contains(':')
    # Spares the compiler a second version of the code.
    ptx_arch = arch.startswith('75:') ? '75' : ptx_arch
    targets += arch
  elif code.to_int() >= 80
    targets += (code.to_int() >= 90 ? '90:' : '80:') + code
  else
    targets += code + ':' + code
  endif
endforeach
# For cards without machine code. The driver compiles it.
targets += ptx_arch + ':ptx'

nvcc_args = ['-std=c++17', '-I', meson.project_source_root()]
if get_option('werror')
  nvcc_args += '--Werror=all-warnings'
endif

toolkit = {'NVCC': nvcc.full_path()}
foreach name : ['ptxas', 'fatbinary', 'bin2c']
  toolkit += {name.to_upper(): find_program(toolkit_bin / name, name).full_path()}
endforeach

compile_module = find_program('../../scripts/compile_module.sh')
prebuilt_modules = get_option('cuda-modules')

# They take minutes to compile, and the library needs none of them.
video_kernels = [
  'blend/blend.cu',
  'effect/effect.cu',
  'paths/conv2d_f32/conv2d_f32.cu',
  'paths/conv2d_mma_f16/conv2d_mma_f16.cu',
  'paths/conv2d_mma_i8/conv2d_mma_i8.cu',
  'paths/downsampled/downsampled.cu',
  'paths/fused_mma/fused_mma.cu',
  'paths/general/general.cu',
  'paths/pixel/pixel_filter.cu',
  'paths/pixel/pixel_pointwise.cu',
  'paths/separable_mma/separable_mma.cu',
  'paths/separable_mma/weighted_mma.cu',
  'survey/survey.cu',
]

embedded_kernels = []
foreach source : ['matrix/matrix.cu'] + (get_option('plugin') ? video_kernels : [])
  output = import('fs').stem(source) + '-images.c'
  if prebuilt_modules == ''
    embedded_kernels += custom_target(output,
      input: '..' / source,
      output: output,
      depfile: output + '.d',
      env: toolkit,
      command: [compile_module, '@INPUT@', '@OUTPUT@', '@DEPFILE@', ' '.join(targets), nvcc_args],
    )
  else
    embedded_kernels += files(prebuilt_modules / output)
  endif
endforeach
