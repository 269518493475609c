# ukebako_embed(TARGET FUNCTION FOLDER GLOB) compiles the matching files into TARGET, as
# `std::span<const ukebako::EmbeddedFile> ukebako::embedded::FUNCTION()`.

if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  string(REPLACE "|" ";" FILES "${FILES}")
  foreach(path IN LISTS FILES)
    file(READ ${FOLDER}/${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND rows "      {\"${path}\", \"${escaped}\"sv},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include <initializer_list>\n#include \"base/embedded.h\"
using namespace std::string_view_literals;
std::span<const ukebako::EmbeddedFile> ukebako::embedded::${FUNCTION}() {
  static const std::initializer_list<EmbeddedFile> files = {\n${rows}  };
  return files;
}\n")
  return()
endif()

function(ukebako_embed target function folder glob)
  set(folder ${PROJECT_SOURCE_DIR}/${folder})
  set(output ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  if(glob MATCHES "[*]")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/${glob})
  else()
    set(files ${glob})
  endif()
  list(JOIN files "|" joined)
  list(TRANSFORM files PREPEND ${folder}/)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DFILES=${joined} -DFUNCTION=${function}
            -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
