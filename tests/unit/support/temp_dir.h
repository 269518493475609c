// A folder that is removed with everything in it when the test ends. For one thread.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "base/crypto.h"

namespace ukebako::test {

class TempDir {
 public:
  TempDir() { std::filesystem::create_directory(path_); }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string path(std::string_view name) const { return path_ + '/' + std::string(name); }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const {
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / ("ukebako-" + random_uuid());
};

}  // namespace ukebako::test
