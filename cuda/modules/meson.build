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
foreach arch : wanted_archs
  if arch == 'native' or arch in cuda_archs
    continue
  elif known_archs.contains('sm_' + arch)
    cuda_archs += arch
  else
    warning('nvcc @0@ does not know sm_@1@, which gets no machine code'.format(nvcc_version, arch))
  endif
endforeach

# Later cards than those listed get PTX, which the driver compiles.
older_gencode = []
ampere_code = ['compute_80']
hopper_code = []
foreach arch : cuda_archs
  if arch.to_int() >= 90
    hopper_code += 'sm_' + arch
  elif arch.to_int() >= 80
    ampere_code += 'sm_' + arch
  else
    older_gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endif
endforeach
ampere_gencode = ['-gencode=arch=compute_80,code=[@0@]'.format(','.join(ampere_code))]
if hopper_code.length() > 0
  ampere_gencode += '-gencode=arch=compute_90,code=[@0@]'.format(','.join(hopper_code))
endif

nvcc_args = ['-std=c++17', '-Xfatbin=-compress-all', '-I', meson.project_source_root()]
if get_option('werror')
  nvcc_args += '--Werror=all-warnings'
endif

compile_module = find_program('../../scripts/compile_module.sh')
prebuilt_modules = get_option('cuda-modules')

embedded_kernels = []
kernel_lists = []
foreach source, gencode : {
  'blend/blend.cu': older_gencode + ampere_gencode,
  'effect/effect.cu': older_gencode + ampere_gencode,
  'matrix/matrix.cu': older_gencode + ampere_gencode,
  'paths/conv2d_f32/conv2d_f32.cu': older_gencode + ampere_gencode,
  'paths/conv2d_mma_f16/conv2d_mma_f16.cu': ampere_gencode,
  'paths/conv2d_mma_i8/conv2d_mma_i8.cu': ampere_gencode,
  'paths/downsampled/downsampled.cu': older_gencode + ampere_gencode,
  'paths/fused_mma/fused_mma.cu': ampere_gencode,
  'paths/general/general.cu': older_gencode + ampere_gencode,
  'paths/pixel/pixel_filter.cu': older_gencode + ampere_gencode,
  'paths/pixel/pixel_pointwise.cu': older_gencode + ampere_gencode,
  'paths/separable_f32/separable_f32.cu': older_gencode + ampere_gencode,
  'paths/separable_mma/separable_mma.cu': ampere_gencode,
  'paths/separable_mma/weighted_mma.cu': ampere_gencode,
  'survey/survey.cu': older_gencode + ampere_gencode,
}
  name = import('fs').stem(source)
  outputs = [name + '.fatbin', name + '.kernels']
  if prebuilt_modules == ''
    module = custom_target(name + '.fatbin',
      input: '..' / source,
      output: outputs,
      depfile: name + '.d',
      command: [compile_module, '@OUTPUT@', nvcc, nvcc_args, gencode,
        '-MD', '-MF', '@DEPFILE@', '@INPUT@'],
    )
  else
    module = files(prebuilt_modules / outputs[0], prebuilt_modules / outputs[1])
  endif
  kernel_lists += module[1]
  embedded_kernels += custom_target(name + '-fatbin.c',
    input: module[0],
    output: name + '-fatbin.c',
    command: [bin2c, '--const', '--type', 'longlong',
      '--name', 'conv_@0@_fatbin'.format(name), '@INPUT@'],
    capture: true,
  )
endforeach
