# These run DeepStream's own libraries, which the plugin does not link.
deepstream_lib = get_option('deepstream-lib') == '' ? (
  deepstream_sdk / 'lib') : meson.project_source_root() / get_option('deepstream-lib')
if not have_deepstream
  subdir_done()
endif

meta_deps = []
foreach name : ['nvds_meta', 'nvdsgst_meta']
  meta_deps += cc.find_library(name,
    dirs: deepstream_lib, required: get_option('deepstream-lib') != '')
  if not meta_deps[-1].found()
    warning('Without -Ddeepstream-lib=DIR, no test runs DeepStream\'s libraries')
    subdir_done()
  endif
endforeach

no_driver = shared_library('cuda', 'no_driver.c', soversion: 1)
batch_lib = static_library('batch', '../support/batch.c', dependencies: support_dep)

deepstream_suites = {'objects': ['cpu', 'cuda'], 'surfaces': ['cpu', 'cuda']}
if have_cuda
  deepstream_suites += {'elements': ['cuda']}
endif

foreach name, backends : deepstream_suites
  program = executable('test-' + name, name + '.c',
    link_with: batch_lib, dependencies: [support_dep, meta_deps])
  foreach backend : backends
    env = environment(test_env)
    env.prepend('LD_LIBRARY_PATH', deepstream_lib)
    test('deepstream-@0@-@1@-tuned'.format(name, backend), program,
      args: backend + '-tuned',
      # Meson puts the folder of a library that a test depends on in its path.
      depends: backend == 'cpu' ? no_driver : [],
      env: env,
      suite: [backend, 'tuned', 'deepstream'],
      timeout: 900,
    )
  endforeach
endforeach
