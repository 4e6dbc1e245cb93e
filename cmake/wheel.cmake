# Makes the wheel carry the libraries of the module and the shell.

set(debian_site_packages lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/dist-packages)
set_property(TARGET _engine APPEND PROPERTY INSTALL_RPATH "$ORIGIN/libraries")
set_property(TARGET shell APPEND PROPERTY INSTALL_RPATH
  "$ORIGIN/../${THRESHER_SITE_PACKAGES}/thresher/libraries"
  "$ORIGIN/../${debian_site_packages}/thresher/libraries"
  "$ORIGIN/../${debian_site_packages}/pyarrow")
# Unlike a RUNPATH, an RPATH also finds what the bundled libraries load.
set_property(TARGET _engine shell APPEND PROPERTY LINK_OPTIONS "LINKER:--disable-new-dtags")

install(CODE "
  set(MODULE \"$<TARGET_FILE:_engine>\")
  set(SHELL \"$<TARGET_FILE:shell>\")
  set(BUNDLE \"\${CMAKE_INSTALL_PREFIX}/thresher/libraries\")
  include(\"${PROJECT_SOURCE_DIR}/cmake/bundle.cmake\")")
