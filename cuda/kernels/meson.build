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
foreach name, gencode : {
  'general': older_gencode + ampere_gencode,
  'blend': older_gencode + ampere_gencode,
  'bundle_filter': older_gencode + ampere_gencode,
  'bundle_pointwise': older_gencode + ampere_gencode,
  'dense_small': older_gencode + ampere_gencode,
  'dense_separable': older_gencode + ampere_gencode,
  'coarse': older_gencode + ampere_gencode,
  'matrix': older_gencode + ampere_gencode,
  'dense_half': ampere_gencode,
  'dense_large': ampere_gencode,
  'tensor': ampere_gencode,
}
  fatbin = custom_target(name + '.fatbin',
    input: name + '.cu',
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
