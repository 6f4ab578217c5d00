# Apart, so that the fuzzer can build them with its own instrumentation.
text_sources = files(
  'error.c',
  'kernel.c',
  'taps.c',
  'text/brackets.c',
  'text/cells.c',
  'text/clean.c',
  'text/fault.c',
  'text/names.c',
  'text/number.c',
  'text/octave.c',
  'text/plain.c',
  'text/read.c',
  'text/table.c',
)

core_lib = static_library('convcore',
  'backend.c',
  'fixed.c',
  'frame.c',
  'fusion.c',
  'general.c',
  'half.c',
  'plan.c',
  'planner.c',
  'rules.c',
  'schedule.c',
  'settings.c',
  'step.c',
  'sum.c',
  text_sources,
  include_directories: root_inc,
  dependencies: [glib_dep, m_dep],
  gnu_symbol_visibility: 'hidden',
)

core_dep = declare_dependency(
  link_with: core_lib,
  include_directories: root_inc,
  dependencies: [glib_dep, m_dep],
)
