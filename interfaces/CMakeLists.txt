cmake_minimum_required(VERSION 3.21)
project(pri_msgs C CXX)

set(BUILD_TESTING OFF)
# The C code copies every array between Python and ROS. Optimising the C++ only slows the build.
string(APPEND CMAKE_C_FLAGS " -O2")
# The libraries are in lib/, and the Python modules in lib/python3.*/site-packages/pri_msgs/.
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../../..")

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB definitions RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(pri_msgs ${definitions} DEPENDENCIES std_msgs)

# ROS opens these libraries by name, which fails where lib/ is not on LD_LIBRARY_PATH, as in a
# virtual environment beside a sourced ROS. Linked, they are already loaded when it asks.
target_link_options(pri_msgs__rosidl_typesupport_c PRIVATE LINKER:--no-as-needed)
foreach(support fastrtps_c introspection_c)
  if(TARGET pri_msgs__rosidl_typesupport_${support})
    set_property(TARGET pri_msgs__rosidl_typesupport_c
      APPEND PROPERTY LINK_LIBRARIES pri_msgs__rosidl_typesupport_${support})
  endif()
endforeach()

# The ROS 2 wheels name include folders of the machine that built them, and CMake refuses a folder
# that is absent. This must follow rosidl_generate_interfaces, which imports further targets.
get_directory_property(imported IMPORTED_TARGETS)
foreach(target IN LISTS imported)
  get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  foreach(folder IN LISTS folders)
    if(IS_ABSOLUTE "${folder}" AND NOT EXISTS "${folder}")
      list(REMOVE_ITEM folders "${folder}")
    endif()
  endforeach()
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${folders}")
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
