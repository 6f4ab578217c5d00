core_lib = static_library('convcore',
  'backend.c',
  'error.c',
  'frame.c',
  'general.c',
  'half.c',
  'plan.c',
  'planner.c',
  'schedule.c',
  'separable.c',
  'settings.c',
  'taps.c',
  include_directories: root_inc,
  dependencies: [glib_dep, m_dep],
  gnu_symbol_visibility: 'hidden',
)

core_dep = declare_dependency(
  link_with: core_lib,
  include_directories: root_inc,
  dependencies: [glib_dep, m_dep],
)
