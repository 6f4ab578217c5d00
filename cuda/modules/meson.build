# Custom targets, because Meson's own CUDA support misses header dependencies,
# adds -G to debug builds and links the CUDA runtime.

known_archs = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
cuda_archs = []
foreach arch : get_option('cuda-archs')
  if known_archs.contains('sm_' + arch)
    cuda_archs += arch
  else
    warning('nvcc @0@ does not know sm_@1@'.format(nvcc_version, arch))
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

# The tests read the kernels' names from the PTX, which a fatbin compresses.
keep_args = get_option('tests').disabled() ? [] : ['--keep', '--keep-dir', '@OUTDIR@']

embedded_kernels = []
fatbins = []
foreach source, gencode : {
  'blend/blend.cu': older_gencode + ampere_gencode,
  'matrix/matrix.cu': older_gencode + ampere_gencode,
  'paths/conv2d_f32/conv2d_f32.cu': older_gencode + ampere_gencode,
  'paths/conv2d_mma_f16/conv2d_mma_f16.cu': ampere_gencode,
  'paths/conv2d_mma_i8/conv2d_mma_i8.cu': ampere_gencode,
  'paths/downsampled/downsampled.cu': older_gencode + ampere_gencode,
  'paths/general/general.cu': older_gencode + ampere_gencode,
  'paths/pixel/pixel_filter.cu': older_gencode + ampere_gencode,
  'paths/pixel/pixel_pointwise.cu': older_gencode + ampere_gencode,
  'paths/separable_f32/separable_f32.cu': older_gencode + ampere_gencode,
  'paths/separable_mma/separable_mma.cu': ampere_gencode,
}
  name = import('fs').stem(source)
  fatbin = custom_target(name + '.fatbin',
    input: '..' / source,
    output: name + '.fatbin',
    depfile: name + '.d',
    command: [nvcc, '-fatbin', nvcc_args, gencode, keep_args,
      '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  )
  fatbins += fatbin
  embedded_kernels += custom_target(name + '-fatbin.c',
    input: fatbin,
    output: name + '-fatbin.c',
    command: [bin2c, '--const', '--type', 'longlong',
      '--name', 'conv_@0@_fatbin'.format(name), '@INPUT@'],
    capture: true,
  )
endforeach
