cmake_minimum_required(VERSION 3.25)
project(ukebako VERSION 1.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Compiling each folder as one unit parses the large headers once a folder, not once a file.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
option(UKEBAKO_TESTS "Build the tests" OFF)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    -fstack-protector-strong -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/packaging/cmake)
include(dependencies)
include(embed)

# A folder of app/ is a library. It may include base, model and the folders after USES, and no
# others; a test holds the include lines against this list.
function(ukebako_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS app/${name}/*.cpp)
  add_library(ukebako_${name} STATIC ${sources} app/base/embedded.h)
  set_target_properties(ukebako_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(ukebako_${name} PUBLIC app)
  if(NOT name MATCHES "^(base|model)$")
    list(APPEND arg_USES model)
  endif()
  list(TRANSFORM arg_USES PREPEND ukebako_)
  target_link_libraries(ukebako_${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
endfunction()

ukebako_folder(base LIBRARIES OpenSSL::Crypto Threads::Threads abseil_time libcsv ZLIB::ZLIB)
ukebako_folder(model USES base)
target_link_libraries(ukebako_model PRIVATE expat)
ukebako_folder(sheets)
target_link_libraries(ukebako_sheets PRIVATE xlsxwriter)
ukebako_folder(providers)
ukebako_folder(net LIBRARIES httplib)
ukebako_folder(store USES sheets LIBRARIES SQLiteCpp)
ukebako_folder(schema LIBRARIES re2)
ukebako_folder(config USES sheets providers net schema expressions)
ukebako_folder(js LIBRARIES quickjs)
ukebako_folder(expressions USES js)
ukebako_folder(apps_script USES sheets net js)
ukebako_folder(destinations USES sheets config providers net apps_script expressions)
ukebako_folder(intake USES config providers net store)
ukebako_folder(worker USES config providers sheets store destinations expressions)
ukebako_folder(upkeep USES config net store)
ukebako_folder(admin USES sheets config providers net store worker)
ukebako_folder(server USES config net store apps_script destinations intake worker upkeep admin sheets)

ukebako_embed(ukebako_model japanese_files locales/ja *.json)
ukebako_embed(ukebako_store schema_files . schema.sql)
ukebako_embed(ukebako_store migration_files migrations *.sql)
ukebako_embed(ukebako_providers sample_files app/providers/samples *.json)
ukebako_embed(ukebako_js js_files app/js/lib *.js)
ukebako_embed(ukebako_expressions expression_files app/expressions/runtime *.js)
ukebako_embed(ukebako_apps_script service_files app/apps_script/services *.js)
ukebako_embed(ukebako_admin web_files web *)
ukebako_embed(ukebako_admin api_files app/admin *.json)
target_compile_definitions(ukebako_base PRIVATE UKEBAKO_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS app/cli/*.cpp)
# Objects, since an archive would drop the commands, which only register themselves.
add_library(ukebako_cli OBJECT ${cli_sources})
target_link_libraries(ukebako_cli PUBLIC ukebako_server)

add_executable(ukebako)
target_link_libraries(ukebako PRIVATE ukebako_cli)

include(install)

if(UKEBAKO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
