# Chooses Clang for a build by pip, which would otherwise take the compiler that Python was built with.

if(SKBUILD AND NOT CMAKE_CXX_COMPILER AND NOT "$ENV{CXX}" MATCHES "clang")
  find_program(THRESHER_CLANG NAMES clang++-19 clang++-20 clang++-21)
  if(NOT THRESHER_CLANG)
    message(FATAL_ERROR "Thresher needs Clang 19 or later. Set CXX to it, or on Debian and Ubuntu run:\n"
      "  sudo apt-get install clang-19\n")
  endif()
  set(CMAKE_CXX_COMPILER ${THRESHER_CLANG})
endif()
